# Each positive shuffled, with its dinucleotide counts kept.
kind: shuffle
ratio: 1
