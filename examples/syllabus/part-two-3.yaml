schema: 1
title: Part two homework 3
lessons:
  29-load-imbalance: 50
  32-tail-effect: 50
