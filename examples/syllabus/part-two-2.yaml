schema: 1
title: Part two homework 2
lessons:
  27-histogram: 50
  28-scan: 50
