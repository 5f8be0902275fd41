"""Adapting a pipeline to a new domain, and deciding which resource to build for it."""
