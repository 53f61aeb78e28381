run: ???  # a run folder
input: ???  # FASTA, or regions together with genome=
genome: null
window: model  # for regions: the model's window around each centre, a length, or null for as given
out: null  # null: standard output
device: auto  # auto, cpu, cuda or cuda:1
cache: ${oc.env:SEQENH_CACHE,data}
