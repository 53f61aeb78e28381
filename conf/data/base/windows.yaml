# @package data
window: auto  # a length centred on each region; auto: their median length; null: whole regions
tile: false  # cut each region into windows laid end to end instead
flank: 0  # bases added to both sides of every window
mask_repeats: false  # use no window that holds a lower-case base
exclude: []  # region files (exons, a blacklist) that no window may overlap
