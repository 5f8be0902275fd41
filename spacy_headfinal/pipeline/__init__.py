"""The spaCy tokenizer and components: from a Doc to arrays and back."""
