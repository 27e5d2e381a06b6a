"""Run networks on arrays. Only `modules` imports torch, so an exported model predicts without it."""
