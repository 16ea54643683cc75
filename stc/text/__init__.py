"""Scripts, character sets, folding, lexicons, the character prior and CTC decoding."""
