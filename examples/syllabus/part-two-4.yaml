schema: 1
title: Part two homework 4
lessons:
  30-softmax: 50
  31-fusion: 50
