"""The learnt editor: Flan-T5 with an adapter, which proposes rewrites of a sentence and checks them."""
