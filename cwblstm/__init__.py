"""Sahu and Anand (2017): CWBLSTM, a character and word BiLSTM-CRF that tags entities."""
