"""Features, the BiLSTM-Informer, its training and its scoring."""
