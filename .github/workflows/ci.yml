name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    env:
      KERNEL_CLINIC_BUILD_CACHE: /var/cache/kernel-clinic-build
    container:
      image: debian:12
      # The sandbox's tests make namespaces, and others look for processes that were left behind.
      options: --privileged --init
    steps:
      - name: Install git and the CUDA Toolkit
        run: |
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends ca-certificates curl git zstd
          curl -fsSL -o /tmp/keyring.deb \
            https://developer.download.nvidia.com/compute/cuda/repos/debian12/x86_64/cuda-keyring_1.1-1_all.deb
          dpkg -i /tmp/keyring.deb
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends cuda-nvcc-13-0 cuda-cuobjdump-13-0 \
            cuda-cupti-dev-13-0 libcublas-dev-13-0
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v4
      # An entry cannot be changed, so each run saves its own and starts from the newest.
      - uses: actions/cache/restore@v4
        with:
          path: ${{ env.KERNEL_CLINIC_BUILD_CACHE }}
          key: build-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: build-
      - run: .ci/run
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() }}
        with:
          path: ${{ env.KERNEL_CLINIC_BUILD_CACHE }}
          key: build-${{ github.run_id }}-${{ github.run_attempt }}
