schema: 1
title: Cases
lessons:
  41-camera-pipeline: 30
  45-ct-preview: 30
  44-embedding-search: 40
