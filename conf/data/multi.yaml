# Several sets of regions on one genome, such as cell types, with an output for each.
kind: multi
sets: ???  # presets, or region files with data.genome=
