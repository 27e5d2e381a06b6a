"""Run networks on arrays. Nothing here imports torch, so an exported model predicts without it."""
