kind: onehot
