"""The pointwise word segmenter of Ushiku et al. (2016). Arrays in, arrays out."""
