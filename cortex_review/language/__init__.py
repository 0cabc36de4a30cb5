"""Reading the English of radiology: its words, its sentences, and what they claim."""
