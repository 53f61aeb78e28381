"""Typed, validated settings. Their defaults live in conf/."""
