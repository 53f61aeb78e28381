# Every network is this one with some stages left out:
# convolution blocks -> BiLSTM -> pooling over positions -> dense layers -> one logit.
kind: network
filters: []  # one entry per block: convolution, max-pool, ReLU, dropout
widths: []
pools: []  # 0 or 1: none
dropout: 0.0  # after each block; one value, or one per block
share_channels: false  # filter each input channel on its own, with shared kernels
lstm: 0  # units in each direction; 0: none
pooling: max  # max, mean, max_mean, flatten, or last (the BiLSTM's final states)
pooled_dropout: 0.0
dense: []
dense_dropout: 0.0
init: torch  # or keras: Glorot weights, zero biases, orthogonal recurrence

learning_rate: 0.003
weight_decay: 0.01  # decoupled, as in AdamW
l2: 0.0  # times the sum of squared weights, added to the loss as Keras does
batch_size: 64
averaging: 0  # validate and keep a moving average of the weights over about this many epochs
patience: 8  # epochs without a better validation loss before stopping; null: never stop early
class_weights: true  # weigh the classes equally in the loss
both_strands: true  # train on either strand at random, and score the mean of both
shift: 8  # move each training window by up to this many bases
