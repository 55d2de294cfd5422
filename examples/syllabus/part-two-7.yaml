schema: 1
title: Part two homework 7
lessons:
  37-tensor-cores: 50
  39-attention: 50
