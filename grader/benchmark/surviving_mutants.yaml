# Mutants that `grader-benchmark mutants` may find right. The reasons are model-labelled.
#
# Each is harmless: it is right for every input that its lesson.h allows. The exceptions are marked
# `only_a_gpu_rejects_it`. Those are wrong, and may survive only with --cpu.
#
# `line` becomes `becomes`, and `after` is the line of code before it. The command prints these
# fields for each survivor that is not listed here.

- file: 01-fill-the-gpu/fill_the_gpu.cu
  after: 'const std::size_t first = 4 * (std::size_t{blockIdx.x} * kThreads + threadIdx.x);'
  line: 'if (first + 4 <= n) {'
  becomes: 'if (first + 4 < n) {'
  reason: The last four samples go through the loop for the tail, which gives the same values.

- file: 02-coalescing/coalescing.cu
  after: 'const std::size_t first = 4 * (std::size_t{blockIdx.x} * kThreads + threadIdx.x);'
  line: 'if (first + 4 <= args.n) {'
  becomes: 'if (first + 4 < args.n) {'
  reason: The last four samples go through the loop for the tail, which gives the same values.

- file: 02-coalescing/variants/four_per_thread.cu
  after: 'const std::size_t thread = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;'
  line: 'for (int step = 0; step < kSamplesPerThread; ++step) {'
  becomes: 'for (int step = 0; step <= kSamplesPerThread; ++step) {'
  reason: The extra step is bounds-checked, and stores what the next thread stores there.

- file: 02-coalescing/variants/read_only_cache.cu
  after: '__global__ void detect_power(Args args) {'
  line: 'const std::size_t thread = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;'
  becomes: 'const unsigned short thread = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;'
  only_a_gpu_rejects_it: true
  reason: It is wrong only in cases that are too large to simulate.

- file: 03-wide-loads/wide_loads.cu
  after: '__global__ void average_echoes(Args args) {'
  line: 'const std::size_t bin = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;'
  becomes: 'const unsigned short bin = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;'
  only_a_gpu_rejects_it: true
  reason: It is wrong only in cases that are too large to simulate.

- file: 04-shared-tiles/shared_tiles.cu
  after: '__global__ void turn_corner(Args args) {'
  line: '__shared__ float tile[kTile][kTile + 1];'
  becomes: '__shared__ float tile[kTile][kTile + 1 - 1];'
  reason: Only padding is lost, which changes the speed.

- file: 04-shared-tiles/variants/plain.cu
  after: 'for (int row = threadIdx.y; row < kTile; row += kRowsAtOnce) {'
  line: 'const unsigned bin = blockIdx.x * kTile + row;'
  becomes: 'const unsigned short bin = blockIdx.x * kTile + row;'
  reason: The contract keeps this index below 65536.

- file: 04-shared-tiles/variants/tile_in_name_only.cu
  after: 'const unsigned pulse = blockIdx.y * kTile + row;'
  line: 'const unsigned bin = blockIdx.x * kTile + threadIdx.x;'
  becomes: 'const unsigned short bin = blockIdx.x * kTile + threadIdx.x;'
  reason: The contract keeps this index below 65536.

- file: 04-shared-tiles/variants/tile_in_name_only.cu
  after: '}'
  line: '__syncthreads();'
  becomes: ';'
  reason: Each thread reads only what it stored itself.

- file: 04-shared-tiles/variants/two_rows_a_warp.cu
  after: 'for (int row = threadIdx.y; row < kTile; row += kRowsAtOnce) {'
  line: 'const unsigned pulse = blockIdx.y * kTile + row;'
  becomes: 'const unsigned short pulse = blockIdx.y * kTile + row;'
  reason: The contract keeps this index below 65536.

- file: 05-bank-conflicts/variants/half_a_row_of_padding.cu
  after: '__global__ void deinterleave(Args args) {'
  line: '__shared__ float tile[kFrames][kChannels + 16];'
  becomes: '__shared__ float tile[kFrames][kChannels + 16 - 1];'
  reason: Only padding is lost, which changes the speed.

- file: 05-bank-conflicts/variants/plain.cu
  after: '__global__ void deinterleave(Args args) {'
  line: '__shared__ float tile[kFrames][kChannels + 1];'
  becomes: '__shared__ float tile[kFrames][kChannels + 1 - 1];'
  reason: Only padding is lost, which changes the speed.

- file: 05-bank-conflicts/variants/turned_tile.cu
  after: '__shared__ float tile[kChannels][kFrames];'
  line: 'const std::size_t first = std::size_t{blockIdx.x} * kFrames;'
  becomes: 'const unsigned short first = std::size_t{blockIdx.x} * kFrames;'
  only_a_gpu_rejects_it: true
  reason: It is wrong only in cases that are too large to simulate.

- file: 07-texture-myth/variants/fewer_fetches.cu
  after: '} else {'
  line: 'for (int j = 0; j < 3; ++j) {'
  becomes: 'for (int j = 0; j <= 3; ++j) {'
  reason: The fourth store is bounds-checked, and is never in bounds here.

- file: 07-texture-myth/variants/fewer_fetches.cu
  after: 'const int first = 4 * (blockIdx.x * blockDim.x + threadIdx.x);'
  line: 'if (first >= n) return;'
  becomes: 'if (false) return;'
  reason: A texture may be read past its end, and each store is bounds-checked.

- file: 08-constant-lookup/constant_lookup.cu
  after: 'const unsigned quads = args.n / 4;'
  line: 'const unsigned first = blockIdx.x * kQuadsPerThread * kThreads + threadIdx.x;'
  becomes: 'const unsigned short first = blockIdx.x * kQuadsPerThread * kThreads + threadIdx.x;'
  only_a_gpu_rejects_it: true
  reason: It is wrong only in cases that are too large to simulate.

- file: 09-local-arrays/local_arrays.cu
  after: 'float depth = 0;'
  line: 'for (int l = 0; l < kMaxLayers; ++l) {'
  becomes: 'for (int l = 0; l <= kMaxLayers; ++l) {'
  reason: The test of `layers` inside the loop skips the extra turn.

- file: 09-local-arrays/local_arrays.cu
  after: 'const int n = args.n;'
  line: 'const int column = blockIdx.x * kThreads + threadIdx.x;'
  becomes: 'const unsigned short column = blockIdx.x * kThreads + threadIdx.x;'
  only_a_gpu_rejects_it: true
  reason: It is wrong only in cases that are too large to simulate.

- file: 09-local-arrays/variants/one_layer_in_a_register.cu
  after: '__global__ void segregate(Args args) {'
  line: 'const std::size_t column = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;'
  becomes: 'const unsigned short column = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;'
  only_a_gpu_rejects_it: true
  reason: It is wrong only in cases that are too large to simulate.

- file: 09-local-arrays/variants/plain.cu
  after: 'for (int sweep = 0; sweep < kSweeps; ++sweep) {'
  line: 'for (int l = 0; l + 1 < kMaxLayers; ++l) {'
  becomes: 'for (int l = 0; l + 1 <= kMaxLayers; ++l) {'
  reason: The test of `layers` inside the loop skips the extra turn.

- file: 10-device-malloc/device_malloc.cu
  after: 'const unsigned n = args.n;'
  line: 'const unsigned column = blockIdx.x * kThreads + threadIdx.x;'
  becomes: 'const unsigned short column = blockIdx.x * kThreads + threadIdx.x;'
  only_a_gpu_rejects_it: true
  reason: It is wrong only in cases that are too large to simulate.

- file: 10-device-malloc/variants/one_malloc.cu
  after: '__global__ void step_pressures(Args args) {'
  line: 'const std::size_t column = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;'
  becomes: 'const unsigned short column = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;'
  only_a_gpu_rejects_it: true
  reason: It is wrong only in cases that are too large to simulate.

- file: 11-fma/fma.cu
  after: 'struct alignas(2 * kBurstsPerLane) Samples {'
  line: 'unsigned pairs[kBurstsPerLane / 2];'
  becomes: 'unsigned pairs[kBurstsPerLane / 2 - 1];'
  reason: The alignment keeps the size at 16 bytes, so the last word lies in the padding.

- file: 11-fma/variants/more_chains.cu
  after: '__global__ void detect_tones(const Args args) {'
  line: 'const std::size_t burst = std::size_t{blockIdx.x} * kThreads + threadIdx.x;'
  becomes: 'const unsigned short burst = std::size_t{blockIdx.x} * kThreads + threadIdx.x;'
  only_a_gpu_rejects_it: true
  reason: It is wrong only in cases that are too large to simulate.

- file: 11-fma/variants/plain.cu
  after: '__global__ void detect_tones(const Args args) {'
  line: 'const std::size_t burst = std::size_t{blockIdx.x} * kThreads + threadIdx.x;'
  becomes: 'const unsigned short burst = std::size_t{blockIdx.x} * kThreads + threadIdx.x;'
  only_a_gpu_rejects_it: true
  reason: It is wrong only in cases that are too large to simulate.

- file: 12-ilp/variants/plain.cu
  after: 'const std::size_t threads = std::size_t{gridDim.x} * kThreads;'
  line: 'for (std::size_t first = blockIdx.x * kThreads + threadIdx.x; first < args.n;'
  becomes: 'for (std::size_t first = blockIdx.x * kThreads + threadIdx.x; first <= args.n;'
  reason: Each load and store in the extra turn has its own bounds check.

- file: 12-ilp/variants/two_chains.cu
  after: 'float x[kChains], v[kChains];'
  line: 'for (int c = 0; c < kChains; ++c) {'
  becomes: 'for (int c = 0; c <= kChains; ++c) {'
  reason: It is undefined in C++, but nothing reads the extra element, and nvcc removes the access. The compiled kernel is right.

- file: 12-ilp/variants/two_chains.cu
  after: 'for (int c = 0; c < kChains; ++c) {'
  line: 'const std::size_t i = first + c * threads;'
  becomes: 'const unsigned short i = first + c * threads;'
  only_a_gpu_rejects_it: true
  reason: It is wrong only in cases that are too large to simulate.

- file: 13-loads-in-flight/loads_in_flight.cu
  after: 'auto* out = reinterpret_cast<float4*>(args.calibrated);'
  line: 'const std::size_t quads = args.n / 4;'
  becomes: 'const unsigned short quads = args.n / 4;'
  only_a_gpu_rejects_it: true
  reason: It is wrong only in cases that are too large to simulate.

- file: 13-loads-in-flight/loads_in_flight.cu
  after: 'first += gridDim.x * kQuadsPerTurn) {'
  line: 'float4 raw[kInFlight];'
  becomes: 'float4 raw[kInFlight - 1];'
  only_a_gpu_rejects_it: true
  reason: It is wrong only in cases that are too large to simulate.

- file: 13-loads-in-flight/loads_in_flight.cu
  after: '}'
  line: 'const std::size_t spare = 4 * quads + blockIdx.x * kThreads + threadIdx.x;'
  becomes: 'const unsigned short spare = 4 * quads + blockIdx.x * kThreads + threadIdx.x;'
  only_a_gpu_rejects_it: true
  reason: It is wrong only in cases that are too large to simulate.

- file: 13-loads-in-flight/variants/plain.cu
  after: 'for (int k = 0; k < kInFlight; ++k) {'
  line: 'const std::size_t i = first + k * threads;'
  becomes: 'const unsigned short i = first + k * threads;'
  only_a_gpu_rejects_it: true
  reason: It is wrong only in cases that are too large to simulate.

- file: 14-occupancy/occupancy.cu
  after: 'const unsigned blocks = (args.frames + frames_per_block - 1) / frames_per_block;'
  line: 'const std::size_t bytes = frames_per_block * args.length * sizeof(float);'
  becomes: 'const unsigned short bytes = frames_per_block * args.length * sizeof(float);'
  reason: A block has at most 49,152 bytes, which fit in 16 bits.

- file: 14-occupancy/occupancy.cu
  after: 'const int quads = args.length / 4;'
  line: 'const unsigned first = blockIdx.x * frames_per_block;'
  becomes: 'const unsigned short first = blockIdx.x * frames_per_block;'
  only_a_gpu_rejects_it: true
  reason: It is wrong only in cases that are too large to simulate.

- file: 14-occupancy/occupancy.cu
  after: 'const int4 from = reinterpret_cast<const int4*>(args.order)[k];'
  line: 'for (int f = 0; f < kMostFrames && f < frames; ++f) {'
  becomes: 'for (int f = 0; f <= kMostFrames && f < frames; ++f) {'
  reason: The test of `frames` ends the loop first.

- file: 15-integer-math/integer_math.cu
  after: 'const unsigned first = blockIdx.x * kSamplesPerBlock;'
  line: 'if (first + kSamplesPerBlock > scaled.n) {'
  becomes: 'if (first + kSamplesPerBlock >= scaled.n) {'
  reason: The loop for the last block is right for a whole block too.

- file: 15-integer-math/variants/one_period.cu
  after: 'const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;'
  line: 'if (i >= span) return;'
  becomes: 'if (false) return;'
  reason: A thread past the span stores nothing, or what the thread one period earlier stores there.

- file: 15-integer-math/variants/one_period.cu
  after: 'const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;'
  line: 'if (i >= span) return;'
  becomes: 'if (i > span) return;'
  reason: A thread past the span stores nothing, or what the thread one period earlier stores there.

- file: 16-pipe-balance/variants/two_chains.cu
  after: 'struct alignas(16) Operand {'
  line: 'int values[kChips];'
  becomes: 'int values[kChips - 1];'
  reason: It is undefined in C++, but the last element lies in the struct's padding. The compiled kernel is right.

- file: 16-pipe-balance/variants/two_products_at_once.cu
  after: 'for (int c = 0; c < kCodes; ++c) {'
  line: 'for (int k = 0; k < kSymbolsPerThread; ++k)'
  becomes: 'for (int k = 0; k <= kSymbolsPerThread; ++k)'
  reason: It is undefined in C++, but nothing reads the extra element, and nvcc removes the access. The compiled kernel is right.

- file: 16-pipe-balance/pipe_balance.cu
  after: 'const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;'
  line: 'const unsigned first = blockIdx.x * kSymbolsPerBlock + warp * kSymbolsPerWarp + lane;'
  becomes: 'const unsigned short first = blockIdx.x * kSymbolsPerBlock + warp * kSymbolsPerWarp + lane;'
  only_a_gpu_rejects_it: true
  reason: It needs over 65,535 symbols, which the largest size has.

- file: 17-double-literals/double_literals.cu
  after: 'const unsigned groups = args.n / kTraces;'
  line: 'const unsigned group = blockIdx.x * kThreads + threadIdx.x;'
  becomes: 'const unsigned short group = blockIdx.x * kThreads + threadIdx.x;'
  only_a_gpu_rejects_it: true
  reason: It is wrong only in cases that are too large to simulate.

- file: 17-double-literals/variants/all_double.cu
  after: '__global__ void shape_pulses(Args args) {'
  line: 'const std::size_t trace = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;'
  becomes: 'const unsigned short trace = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;'
  only_a_gpu_rejects_it: true
  reason: It is wrong only in cases that are too large to simulate.

- file: 18-special-functions/special_functions.cu
  after: '__global__ void __launch_bounds__(kThreads, 6) synthesise(const Args args, unsigned first_group) {'
  line: 'const unsigned group = first_group + blockIdx.x * kThreads + threadIdx.x;'
  becomes: 'const unsigned short group = first_group + blockIdx.x * kThreads + threadIdx.x;'
  only_a_gpu_rejects_it: true
  reason: It is wrong only in cases that are too large to simulate.

- file: 18-special-functions/special_functions.cu
  after: 'if (quads > 0) synthesise<4><<<(quads + kThreads - 1) / kThreads, kThreads, 0, stream>>>(args, 0);'
  line: 'if (4 * quads < args.n) synthesise<1><<<1, kThreads, 0, stream>>>(args, 4 * quads);'
  becomes: 'if (4 * quads <= args.n) synthesise<1><<<1, kThreads, 0, stream>>>(args, 4 * quads);'
  reason: With no voice left over, every thread of the extra launch returns at once.

- file: 18-special-functions/variants/sinpif.cu
  after: '__global__ void synthesise(const Args args) {'
  line: 'const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;'
  becomes: 'const unsigned short i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;'
  only_a_gpu_rejects_it: true
  reason: It is wrong only in cases that are too large to simulate.

- file: 18-special-functions/variants/upper_half_fast.cu
  after: 'size *= brightness;'
  line: 'const float sine = h <= kHarmonics / 2 ? sinf(h * phase) : __sinf(h * phase);'
  becomes: 'const float sine = h < kHarmonics / 2 ? sinf(h * phase) : __sinf(h * phase);'
  reason: Either sine is within the tolerance, for every harmonic.

- file: 18-special-functions/variants/upper_half_fast.cu
  after: 'size *= brightness;'
  line: 'const float sine = h <= kHarmonics / 2 ? sinf(h * phase) : __sinf(h * phase);'
  becomes: 'const float sine = true ? sinf(h * phase) : __sinf(h * phase);'
  reason: Either sine is within the tolerance, for every harmonic.

- file: 19-divergence/divergence.cu
  after: '__global__ void react(Args args) {'
  line: 'const std::size_t cell = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;'
  becomes: 'const unsigned short cell = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;'
  only_a_gpu_rejects_it: true
  reason: It is wrong only in cases that are too large to simulate.

- file: 19-divergence/variants/branchless.cu
  after: '__global__ void react(Args args) {'
  line: 'const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;'
  becomes: 'const unsigned short i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;'
  only_a_gpu_rejects_it: true
  reason: It is wrong only in cases that are too large to simulate.

- file: 19-divergence/variants/plain.cu
  after: 'const int warp = threadIdx.x / 32;'
  line: 'const std::size_t i = std::size_t{blockIdx.x} * kThreads + lane * kSpecies + warp;'
  becomes: 'const unsigned short i = std::size_t{blockIdx.x} * kThreads + lane * kSpecies + warp;'
  only_a_gpu_rejects_it: true
  reason: It is wrong only in cases that are too large to simulate.

- file: 19-divergence/variants/two_laws_a_warp.cu
  after: 'const int species = warp % 2 * 2 + lane % 2;'
  line: 'const std::size_t i = std::size_t{blockIdx.x} * kThreads + cell * kSpecies + species;'
  becomes: 'const unsigned short i = std::size_t{blockIdx.x} * kThreads + cell * kSpecies + species;'
  only_a_gpu_rejects_it: true
  reason: It is wrong only in cases that are too large to simulate.

- file: 19-divergence/variants/two_laws_a_warp.cu
  after: 'if (args.cells == 0) return;'
  line: 'const unsigned blocks = (kSpecies * args.cells + kThreads - 1) / kThreads;'
  becomes: 'const unsigned blocks = (kSpecies * args.cells + kThreads - 2) / kThreads;'
  reason: The number of elements is a multiple of 4, so both forms round up alike.

- file: 21-reduction/reduction.cu
  after: 'long long sum = 0;'
  line: 'if (count < kSamplesPerBlock) {'
  becomes: 'if (count <= kSamplesPerBlock) {'
  reason: The loop for the tail is right for a whole block too.

- file: 22-mutex/variants/fewer_blocks.cu
  after: '}'
  line: '__threadfence();'
  becomes: ';'
  reason: The loads that follow are volatile, and start only once the lock is taken. CUDA's guide reads in this way with no fence.

- file: 22-mutex/variants/look_before_locking.cu
  after: '}'
  line: '__threadfence();'
  becomes: ';'
  reason: The loads that follow are volatile, and start only once the lock is taken. CUDA's guide reads in this way with no fence.

- file: 22-mutex/variants/nanosleep.cu
  after: '__nanosleep(pause);'
  line: '__threadfence();'
  becomes: ';'
  reason: The loads that follow are volatile, and start only once the lock is taken. CUDA's guide reads in this way with no fence.

- file: 22-mutex/variants/plain.cu
  after: 'Match match{UINT_MAX, UINT_MAX};'
  line: 'for (int step = 0; step < kCandidatesPerBlock; step += kThreads) {'
  becomes: 'for (int step = 0; step <= kCandidatesPerBlock; step += kThreads) {'
  reason: The extra candidates are bounds-checked, and seeing one twice does not change the best.

- file: 22-mutex/variants/plain_spin.cu
  after: 'for (int half = kThreads / 2; half > 0; half /= 2) {'
  line: 'if (threadIdx.x >= half && threadIdx.x < 2 * half) matches[threadIdx.x] = match;'
  becomes: 'if (threadIdx.x >= half && true) matches[threadIdx.x] = match;'
  only_a_gpu_rejects_it: true
  reason: It stores the value that is there already, which the simulator allows and racecheck does not.

- file: 22-mutex/variants/plain_spin.cu
  after: 'while (atomicCAS(&lock, 0, 1) != 0) continue;'
  line: '__threadfence();'
  becomes: ';'
  reason: The loads that follow are volatile, and start only once the lock is taken. CUDA's guide reads in this way with no fence.

- file: 23-gps-correlator/variants/four_at_a_time.cu
  after: 'const unsigned lane = threadIdx.x % kWarp;'
  line: 'const unsigned index = blockIdx.x * kChannels + threadIdx.x / kWarp;'
  becomes: 'const unsigned short index = blockIdx.x * kChannels + threadIdx.x / kWarp;'
  reason: The contract keeps this index below 65536.

- file: 23-gps-correlator/gps_correlator.cu
  after: 'reinterpret_cast<unsigned*>(crossings.negative)[lane] = own;'
  line: '__syncwarp();'
  becomes: ';'
  reason: Each lane has voted eight times since it stored its place, which the simulator takes for order. A GPU may reject it.

- file: 23-gps-correlator/gps_correlator.cu
  after: 'const unsigned lane = threadIdx.x % kWarp;'
  line: 'const unsigned index = blockIdx.x * kChannels + threadIdx.x / kWarp;'
  becomes: 'const unsigned short index = blockIdx.x * kChannels + threadIdx.x / kWarp;'
  reason: There are at most 16,384 channels.

- file: 23-gps-correlator/gps_correlator.cu
  after: '__global__ void spread(const std::int8_t* codes) {'
  line: 'const int word = blockIdx.x * blockDim.x + threadIdx.x;'
  becomes: 'const unsigned short word = blockIdx.x * blockDim.x + threadIdx.x;'
  reason: The grid has fewer than 2,048 threads.

- file: 23-gps-correlator/gps_correlator.cu
  after: 'struct Crossings {'
  line: 'unsigned places[32];'
  becomes: 'unsigned places[32 - 1];'
  reason: The last place is 0 and is never read. It falls on the first of `behind`, which is 0 too.

- file: 24-phase-flash/variants/one_loop.cu
  after: '__global__ void flash_cells(const Args args) {'
  line: 'const std::size_t cell = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;'
  becomes: 'const unsigned short cell = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;'
  reason: The contract keeps this index below 65536.

- file: 24-phase-flash/variants/one_loop.cu
  after: 'c0 = big_b * (big_b * (big_b + 1) - big_a);'
  line: 'double z = phase.z > 0 ? phase.z : sign > 0 ? big_b : 1 + big_b;'
  becomes: 'double z = phase.z > 0 ? phase.z : false ? big_b : 1 + big_b;'
  reason: Above 60 bar an oil's cubic has one root above B, which either first guess finds.

- file: 24-phase-flash/phase_flash.cu
  after: 'flash_cells(const Args args, const RoughFluid rough_fluid) {'
  line: 'const unsigned n = args.n, first = blockIdx.x * kThreads, cell = min(first + threadIdx.x, n - 1);'
  becomes: 'const unsigned short n = args.n, first = blockIdx.x * kThreads, cell = min(first + threadIdx.x, n - 1);'
  reason: There are at most 32,768 cells.

- file: 24-phase-flash/variants/local_arrays.cu
  after: 'double moles = 0;'
  line: 'for (int iteration = 0; iteration < kMostIterations; ++iteration) {'
  becomes: 'for (int iteration = 1; iteration < kMostIterations; ++iteration) {'
  reason: The iteration settles long before its limit.

- file: 24-phase-flash/variants/local_arrays.cu
  after: '__global__ void flash_cells(const Args args) {'
  line: 'const std::size_t first = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;'
  becomes: 'const unsigned short first = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;'
  reason: There are at most 32,768 cells.

- file: 24-phase-flash/variants/one_loop.cu
  after: 'c0 = big_b * (big_b * (big_b + 1) - big_a);'
  line: 'double z = phase.z > 0 ? phase.z : sign > 0 ? big_b : 1 + big_b;'
  becomes: 'double z = false ? phase.z : sign > 0 ? big_b : 1 + big_b;'
  reason: The solver then starts from its first guess each time, and finds the same root.

- file: 24-phase-flash/variants/local_arrays.cu
  after: 'double z = phase == Phase::liquid ? b : 1 + b;'
  line: 'for (int iteration = 0; iteration < kMostIterations; ++iteration) {'
  becomes: 'for (int iteration = 0; iteration <= kMostIterations; ++iteration) {'
  reason: The iteration settles long before its limit.

- file: 25-struct-of-arrays/variants/shared_arrays.cu
  after: '}'
  line: '__syncthreads();'
  becomes: ';'
  reason: Both loops give a thread the same values of j, so it reads only what it stored itself.

- file: 25-struct-of-arrays/variants/shared_arrays.cu
  after: '__shared__ float pedestals[kPacket], gains[kPacket], curvatures[kPacket];'
  line: 'const int first_channel = kGroup * args.groups[blockIdx.x];'
  becomes: 'const unsigned short first_channel = kGroup * args.groups[blockIdx.x];'
  only_a_gpu_rejects_it: true
  reason: It needs over 65,535 channels, as the case Most has.

- file: 25-struct-of-arrays/variants/one_array.cu
  after: '__global__ void copy_pedestals(Args args, float* pedestals) {'
  line: 'const int c = blockIdx.x * kThreads + threadIdx.x;'
  becomes: 'const unsigned short c = blockIdx.x * kThreads + threadIdx.x;'
  only_a_gpu_rejects_it: true
  reason: It needs over 65,535 channels, as the case Most has.

- file: 25-struct-of-arrays/struct_of_arrays.cu
  after: '__global__ void calibrate(Args args, Constants constants) {'
  line: 'const int first = kPacketsPerBlock * blockIdx.x;'
  becomes: 'const unsigned short first = kPacketsPerBlock * blockIdx.x;'
  only_a_gpu_rejects_it: true
  reason: It needs over 65,535 packets, which the largest size has.

- file: 26-stencil/variants/plain.cu
  after: 'const int y = blockIdx.y * blockDim.y + threadIdx.y;'
  line: 'const int first_z = blockIdx.z * kPlanesPerThread;'
  becomes: 'const unsigned short first_z = blockIdx.z * kPlanesPerThread;'
  reason: A side has at most 16,384 cells.

- file: 26-stencil/variants/column_without_reuse.cu
  after: 'const int x = blockIdx.x * blockDim.x + threadIdx.x;'
  line: 'const int y = blockIdx.y * blockDim.y + threadIdx.y;'
  becomes: 'const unsigned short y = blockIdx.y * blockDim.y + threadIdx.y;'
  reason: A side has at most 16,384 cells.

- file: 26-stencil/variants/column_without_reuse.cu
  after: '__global__ void apply_stencil(Args args) {'
  line: 'const int x = blockIdx.x * blockDim.x + threadIdx.x;'
  becomes: 'const unsigned short x = blockIdx.x * blockDim.x + threadIdx.x;'
  reason: A side has at most 16,384 cells.

- file: 27-histogram/variants/wide_loads.cu
  after: '__syncthreads();'
  line: 'const std::size_t first = blockIdx.x * kThreads + threadIdx.x;'
  becomes: 'const unsigned short first = blockIdx.x * kThreads + threadIdx.x;'
  only_a_gpu_rejects_it: true
  reason: It needs a grid of over 65,535 threads, as a card with more than 32 SMs gets.

- file: 29-load-imbalance/load_imbalance.cu
  after: '__global__ void prepare(Args args, int* first_rows) {'
  line: 'const int first_row = blockIdx.x * kPrepareThreads * kRowsPerThread + threadIdx.x;'
  becomes: 'const unsigned short first_row = blockIdx.x * kPrepareThreads * kRowsPerThread + threadIdx.x;'
  only_a_gpu_rejects_it: true
  reason: It needs over 65,535 rows, as the case MostRowsAndColumns has.

- file: 29-load-imbalance/variants/rows_by_length.cu
  after: 'float sum = 0;'
  line: 'if (end - begin <= kLongestShortRow) {'
  becomes: 'if (true) {'
  reason: Every row then gets one thread, as in the starter, which is slow and right.

- file: 29-load-imbalance/variants/warp_per_row.cu
  after: '__global__ void multiply_rows(Args args) {'
  line: 'const int row = blockIdx.x * kWarps + threadIdx.x / 32;'
  becomes: 'const unsigned short row = blockIdx.x * kWarps + threadIdx.x / 32;'
  only_a_gpu_rejects_it: true
  reason: It needs over 65,535 rows, as the case MostRowsAndColumns has.

- file: 29-load-imbalance/variants/rows_by_length.cu
  after: '__global__ void multiply_short_rows(Args args, int* piece_count, Piece* pieces) {'
  line: 'const int row = blockIdx.x * kThreads + threadIdx.x;'
  becomes: 'const unsigned short row = blockIdx.x * kThreads + threadIdx.x;'
  only_a_gpu_rejects_it: true
  reason: It needs over 65,535 rows, as the case MostRowsAndColumns has.

- file: 30-softmax/variants/two_kernels.cu
  after: 'for (int warp = 1; warp < kThreads / 32; ++warp) value = combine(value, of_warps[warp]);'
  line: '__syncthreads();'
  becomes: ';'
  reason: The two calls have different lambdas, and so an array each.

- file: 30-softmax/softmax.cu
  after: 'if (lane == 0) publish(places + piece, of_piece);'
  line: '__syncwarp();'
  becomes: ';'
  reason: With no barrier the other lanes spin until lane 0 has published, which independent scheduling allows.

- file: 30-softmax/variants/three_reads.cu
  after: 'for (int warp = 1; warp < kThreads / 32; ++warp) value = combine(value, of_warps[warp]);'
  line: '__syncthreads();'
  becomes: ';'
  reason: The two calls have different lambdas, and so an array each.

- file: 30-softmax/variants/plain.cu
  after: 'for (int warp = 1; warp < kThreads / 32; ++warp) value = combine(value, of_warps[warp]);'
  line: '__syncthreads();'
  becomes: ';'
  reason: The two calls have different lambdas, and so an array each.

- file: 30-softmax/variants/fast_exponential.cu
  after: 'for (int warp = 1; warp < kThreads / 32; ++warp) value = combine(value, of_warps[warp]);'
  line: '__syncthreads();'
  becomes: ';'
  reason: The two calls have different lambdas, and so an array each.

- file: 30-softmax/variants/two_kernels.cu
  after: 'float4* __restrict__ probabilities, int fours) {'
  line: 'const int row = blockIdx.x, piece = blockIdx.y, pieces = gridDim.y;'
  becomes: 'const unsigned short row = blockIdx.x, piece = blockIdx.y, pieces = gridDim.y;'
  only_a_gpu_rejects_it: true
  reason: It needs over 65,535 rows, as one case has.

- file: 31-fusion/variants/plain.cu
  after: 'extern __shared__ float4 row[];'
  line: 'const int first = blockIdx.x * fours;'
  becomes: 'const unsigned short first = blockIdx.x * fours;'
  only_a_gpu_rejects_it: true
  reason: It needs over 65,535 groups of four, as the larger cases have.

- file: 32-tail-effect/variants/block_per_sm.cu
  after: 'void solve(const Args& args, cudaStream_t stream) {'
  line: 'if (args.frames == 0) return;'
  becomes: 'if (false) return;'
  reason: With no frames, the loop of every block is empty.

- file: 32-tail-effect/variants/smaller_blocks.cu
  after: '__global__ void __launch_bounds__(kThreads, 2) score_planes(Args args) {'
  line: 'const int frame = blockIdx.x;'
  becomes: 'const unsigned short frame = blockIdx.x;'
  reason: There are at most 1,024 frames.

- file: 32-tail-effect/variants/two_slices.cu
  after: 'const float4* points = args.points + frame * args.n;'
  line: 'const int begin = args.n * blockIdx.y / kSlices;'
  becomes: 'const unsigned short begin = args.n * blockIdx.y / kSlices;'
  only_a_gpu_rejects_it: true
  reason: It needs 2^17 points, which the largest size has.

- file: 32-tail-effect/variants/two_slices.cu
  after: 'const int begin = args.n * blockIdx.y / kSlices;'
  line: 'const int end = args.n * (blockIdx.y + 1) / kSlices;'
  becomes: 'const unsigned short end = args.n * (blockIdx.y + 1) / kSlices;'
  only_a_gpu_rejects_it: true
  reason: It needs over 65,535 points, which the largest size has.

- file: 33-launch-overhead/variants/one_kernel.cu
  after: '__global__ void advance_all(Args args) {'
  line: 'const int state = blockIdx.x * kThreads + threadIdx.x;'
  becomes: 'const unsigned short state = blockIdx.x * kThreads + threadIdx.x;'
  reason: There are at most 16384 states.

- file: 33-launch-overhead/variants/new_graph_each_call.cu
  after: 'void solve(const Args& args, cudaStream_t stream) {'
  line: 'if (args.steps == 0) return;'
  becomes: 'if (false) return;'
  reason: With no steps the graph is empty, and launching it does nothing.

- file: 33-launch-overhead/variants/no_waits.cu
  after: '__global__ void advance(Args args, int step) {'
  line: 'const int state = blockIdx.x * kThreads + threadIdx.x;'
  becomes: 'const unsigned short state = blockIdx.x * kThreads + threadIdx.x;'
  reason: There are at most 16384 states.

- file: 34-overlap/variants/download_only.cu
  after: 'void solve(const Args& args, cudaStream_t stream) {'
  line: 'if (args.records == 0) return;'
  becomes: 'if (false) return;'
  reason: With no records the loop launches nothing, and the copies of records and peaks are empty.

- file: 34-overlap/variants/plain.cu
  after: 'const int first = blockIdx.x * kLength;'
  line: 'for (int i = threadIdx.x; i < kTaps + kLength; i += kThreads) {'
  becomes: 'for (int i = threadIdx.x + 1; i < kTaps + kLength; i += kThreads) {'
  reason: Only padded[0] is left unwritten, and the last tap of the first sample reads padded[1].

- file: 35-matmul/variants/rung_2_wide_loads.cu
  after: 'if (args.m == 0 || args.n == 0) return;'
  line: 'const dim3 blocks((args.n + kTile - 1) / kTile, (args.m + kTile - 1) / kTile);'
  becomes: 'const dim3 blocks((args.n + kTile - 2) / kTile, (args.m + kTile - 1) / kTile);'
  reason: The two differ only where n is one more than a multiple of the tile, and n is a multiple of 4.

- file: 35-matmul/variants/rung_2_wide_loads.cu
  after: 'const int tile_row = blockIdx.y * kTile;'
  line: 'const int tile_column = blockIdx.x * kTile;'
  becomes: 'const unsigned short tile_column = blockIdx.x * kTile;'
  reason: There are at most 8,192 columns.

- file: 35-matmul/variants/rung_1_shared_tiles.cu
  after: 'const int row = blockIdx.y * kTile + y;'
  line: 'const int column = blockIdx.x * kTile + x;'
  becomes: 'const unsigned short column = blockIdx.x * kTile + x;'
  reason: There are at most 8,192 columns.

- file: 35-matmul/variants/two_rows.cu
  after: 'const int next_row = min(row + 1, m - 1);'
  line: 'const int column = blockIdx.x * kBlockColumns + threadIdx.x;'
  becomes: 'const unsigned short column = blockIdx.x * kBlockColumns + threadIdx.x;'
  reason: There are at most 8,192 columns.

- file: 36-async-copies/variants/plain.cu
  after: '__shared__ Tile tiles[2];'
  line: 'const int first = args.n * blockIdx.x / gridDim.x;'
  becomes: 'const unsigned short first = args.n * blockIdx.x / gridDim.x;'
  reason: A block starts too early, and repeats other blocks' candidates with the same results.

- file: 36-async-copies/variants/two_at_a_time.cu
  after: 'const int first = args.n * blockIdx.x / gridDim.x;'
  line: 'const int end = args.n * (blockIdx.x + 1) / gridDim.x;'
  becomes: 'const unsigned short end = args.n * (blockIdx.x + 1) / gridDim.x;'
  only_a_gpu_rejects_it: true
  reason: It needs over 65,535 candidates, which the largest size has.

- file: 36-async-copies/async_copies.cu
  after: 'const int warp = __shfl_sync(~0u, threadIdx.x / 32, 0), lane = threadIdx.x % 32;'
  line: 'const unsigned share = blockIdx.x * kWarps + warp, shares = gridDim.x * kWarps;'
  becomes: 'const unsigned short share = blockIdx.x * kWarps + warp, shares = gridDim.x * kWarps;'
  reason: There are four shares for each SM, and the products with n still fit in an int.

- file: 37-tensor-cores/tensor_cores.cu
  after: 'const int height = min(kBand, gridDim.y - top);'
  line: 'const int within = (blockIdx.y - top) * gridDim.x + blockIdx.x;'
  becomes: 'const unsigned short within = (blockIdx.y - top) * gridDim.x + blockIdx.x;'
  reason: A band has at most 512 tiles.

- file: 37-tensor-cores/variants/rung_1_eight_fragments.cu
  after: '}'
  line: 'for (int s = 0; s < kColumns; ++s) {'
  becomes: 'for (int s = 0; s <= kColumns; ++s) {'
  reason: The extra fragment of B comes from a clamped address inside the matrix, and no product uses it.

- file: 37-tensor-cores/variants/rung_2_mma.cu
  after: '__syncthreads();'
  line: 'if (first + kDepth < args.k) fetch_stage(stages[current ^ 1], first + kDepth);'
  becomes: 'if (true) fetch_stage(stages[current ^ 1], first + kDepth);'
  reason: Past the last term, the fetch reads nothing, and writes zeros to a stage that is not read again.

- file: 37-tensor-cores/variants/plain.cu
  after: '__shared__ __align__(32) __half tile_b[kTile][kPitch];'
  line: 'const int tile_row = blockIdx.y * kTile;'
  becomes: 'const unsigned short tile_row = blockIdx.y * kTile;'
  reason: There are at most 8,192 rows.

- file: 37-tensor-cores/tensor_cores.cu
  after: 'constexpr int kBand = kBandRows / kTileRows;'
  line: 'const int top = blockIdx.y / kBand * kBand;'
  becomes: 'const unsigned short top = blockIdx.y / kBand * kBand;'
  reason: There are at most 64 rows of tiles.

- file: 38-hopper-matmul/variants/tuned_mma.cu
  after: 'constexpr int kBand = kBandRows / kTileRows;'
  line: 'const int top = blockIdx.y / kBand * kBand;'
  becomes: 'const unsigned short top = blockIdx.y / kBand * kBand;'
  reason: The largest product has far fewer than 65,536 tiles.

- file: 38-hopper-matmul/variants/tuned_mma.cu
  after: 'const int height = min(kBand, gridDim.y - top);'
  line: 'const int within = (blockIdx.y - top) * gridDim.x + blockIdx.x;'
  becomes: 'const unsigned short within = (blockIdx.y - top) * gridDim.x + blockIdx.x;'
  reason: The largest product has far fewer than 65,536 tiles.

- file: 38-hopper-matmul/variants/rung_2_persistent.cu
  after: 'asm volatile("fence.proxy.async.shared::cta;" ::: "memory");'
  line: '__syncwarp();'
  becomes: ';'
  reason: The stmatrix before it is run by the whole warp together, and no lane branches in between.

- file: 38-hopper-matmul/hopper_matmul.cu
  after: 'if (lane == 0) wait_for_stores<kResultBoxes - 1>();'
  line: '__syncwarp();'
  becomes: ';'
  reason: The stmatrix after it waits for the whole warp, and so for the first lane.

- file: 38-hopper-matmul/variants/clusters.cu
  after: 'asm volatile("fence.proxy.async.shared::cta;" ::: "memory");'
  line: '__syncwarp();'
  becomes: ';'
  reason: The stmatrix before it is run by the whole warp together, and no lane branches in between.

- file: 38-hopper-matmul/variants/clusters.cu
  after: 'if (lane == 0) wait_for_stores<kResultBoxes - 1>();'
  line: '__syncwarp();'
  becomes: ';'
  reason: The stmatrix after it waits for the whole warp, and so for the first lane.

- file: 38-hopper-matmul/variants/rung_2_persistent.cu
  after: 'if (lane == 0) wait_for_stores<kResultBoxes - 1>();'
  line: '__syncwarp();'
  becomes: ';'
  reason: The stmatrix after it waits for the whole warp, and so for the first lane.

- file: 38-hopper-matmul/hopper_matmul.cu
  after: 'asm volatile("fence.proxy.async.shared::cta;" ::: "memory");'
  line: '__syncwarp();'
  becomes: ';'
  reason: The stmatrix before it is run by the whole warp together, and no lane branches in between.

- file: 38-hopper-matmul/variants/rung_1_wgmma.cu
  after: 'Sums sums = {};'
  line: 'const int steps = (args.k + kDepth - 1) / kDepth;'
  becomes: 'const int steps = (args.k + kDepth - 2) / kDepth;'
  reason: The contract makes k a multiple of 8, so the quotient is the same.

- file: 38-hopper-matmul/variants/rung_1_wgmma.cu
  after: 'const int tile_row = blockIdx.y * kTileRows;'
  line: 'const int tile_column = blockIdx.x * kTileColumns;'
  becomes: 'const unsigned short tile_column = blockIdx.x * kTileColumns;'
  reason: The contract keeps this index below 65536.

- file: 39-attention/variants/half_scores.cu
  after: '}'
  line: '__syncwarp();'
  becomes: ';'
  reason: The WMMA instruction beside it is run by the whole warp together, and no lane branches in between.

- file: 39-attention/variants/plain.cu
  after: '}'
  line: '__syncwarp();'
  becomes: ';'
  reason: The WMMA instruction beside it is run by the whole warp together, and no lane branches in between.

- file: 39-attention/variants/half_scores.cu
  after: 'for (int k = 0; k < 4; ++k) wmma::load_matrix_sync(query[k], &query_tile[row][16 * k], kPitch);'
  line: '__syncwarp();'
  becomes: ';'
  reason: The WMMA instruction beside it is run by the whole warp together, and no lane branches in between.

- file: 39-attention/variants/rung_3_async_copies.cu
  after: '__shared__ Tile key_tiles[2], value_tiles[2];'
  line: 'const int head = blockIdx.y * tokens * kHeadSize;'
  becomes: 'const unsigned short head = blockIdx.y * tokens * kHeadSize;'
  reason: The offset passes 65,535 only with more heads and tokens than the simulator runs.
  only_a_gpu_rejects_it: true

- file: 39-attention/attention.cu
  after: 'const int head = blockIdx.y * tokens * kHeadSize;'
  line: 'const int first_query = blockIdx.x * kQueriesPerBlock + threadIdx.x / 32 * 16 * kStrips;'
  becomes: 'const unsigned short first_query = blockIdx.x * kQueriesPerBlock + threadIdx.x / 32 * 16 * kStrips;'
  reason: There are too few tokens for the index to pass 65,535.

- file: 39-attention/variants/rung_3_async_copies.cu
  after: 'const int head = blockIdx.y * tokens * kHeadSize;'
  line: 'const int first_query = blockIdx.x * kQueriesPerBlock + threadIdx.x / 32 * 16 * kStripsPerWarp;'
  becomes: 'const unsigned short first_query = blockIdx.x * kQueriesPerBlock + threadIdx.x / 32 * 16 * kStripsPerWarp;'
  reason: There are too few tokens for the index to pass 65,535.

- file: 40-whole-receiver/whole_receiver.cu
  after: 'const unsigned lane = threadIdx.x % kWarp;'
  line: 'const unsigned index = blockIdx.x * kChannels + threadIdx.x / kWarp;'
  becomes: 'const unsigned short index = blockIdx.x * kChannels + threadIdx.x / kWarp;'
  reason: There are at most 8192 intervals of 4 channels, so the index is below 32768.

- file: 41-camera-pipeline/variants/plain.cu
  after: '__syncthreads();'
  line: 'const int x = blockIdx.x * kBlockWidth + threadIdx.x;'
  becomes: 'const unsigned short x = blockIdx.x * kBlockWidth + threadIdx.x;'
  reason: A frame has at most 4096 pixels a side.

- file: 41-camera-pipeline/variants/plain.cu
  after: 'const int x = blockIdx.x * kBlockWidth + threadIdx.x;'
  line: 'const int y = blockIdx.y * kBlockHeight + threadIdx.y;'
  becomes: 'const unsigned short y = blockIdx.y * kBlockHeight + threadIdx.y;'
  reason: A frame has at most 4096 pixels a side.

- file: 41-camera-pipeline/camera_pipeline.cu
  after: '__global__ void repair(const Args args) {'
  line: 'const int x = (blockIdx.x * kWarp + threadIdx.x) * 2;'
  becomes: 'const unsigned short x = (blockIdx.x * kWarp + threadIdx.x) * 2;'
  reason: A frame has at most 4096 pixels a side.

- file: 41-camera-pipeline/camera_pipeline.cu
  after: 'const int top = (blockIdx.y * kRepairWarps + threadIdx.y) * kRepairRows;'
  line: 'if (x >= args.width || top >= args.height) return;'
  becomes: 'if (x >= args.width || top > args.height) return;'
  reason: A thread whose first row is just below the frame clamps its loads, and stores nothing.

- file: 42-molecular-dynamics/variants/plain.cu
  after: 'const std::size_t atom = i / (kAxes * kReplicas);'
  line: 'const std::size_t axis = i / kReplicas % kAxes;'
  becomes: 'const unsigned short axis = i / kReplicas % kAxes;'
  reason: An axis is 0, 1 or 2.

- file: 42-molecular-dynamics/variants/keeps_powf.cu
  after: '__global__ void sum_energy(const Args args) {'
  line: 'const int i = blockIdx.x * kThreads + threadIdx.x;'
  becomes: 'const unsigned short i = blockIdx.x * kThreads + threadIdx.x;'
  reason: It needs more than 2048 atoms, as at size 4099.
  only_a_gpu_rejects_it: true

- file: 42-molecular-dynamics/variants/first_guess.cu
  after: '__global__ void compute_forces(const Args args) {'
  line: 'const int atom = blockIdx.x * kAtomsPerBlock + threadIdx.x;'
  becomes: 'const unsigned short atom = blockIdx.x * kAtomsPerBlock + threadIdx.x;'
  reason: It needs more than 65,536 atoms in one replica, as in the call at the largest size.
  only_a_gpu_rejects_it: true

- file: 43-graph-propagation/variants/plain.cu
  after: '__global__ void start(const Args args) {'
  line: 'const int vertex = blockIdx.x * kThreads + threadIdx.x;'
  becomes: 'const unsigned short vertex = blockIdx.x * kThreads + threadIdx.x;'
  reason: It needs more than 65,536 vertices, as in the case MostVertices.
  only_a_gpu_rejects_it: true

- file: 43-graph-propagation/variants/first_cure.cu
  after: '__global__ void spread(const Args args, const std::uint32_t* before, std::uint32_t* after) {'
  line: 'const int vertex = (blockIdx.x * kThreads + threadIdx.x) / kWarp;'
  becomes: 'const unsigned short vertex = (blockIdx.x * kThreads + threadIdx.x) / kWarp;'
  reason: It needs more than 65,536 vertices, as in the case MostVertices.
  only_a_gpu_rejects_it: true

- file: 43-graph-propagation/variants/second_cure.cu
  after: '__syncthreads();'
  line: 'const int vertex = blockIdx.x * kCountThreads + threadIdx.x;'
  becomes: 'const unsigned short vertex = blockIdx.x * kCountThreads + threadIdx.x;'
  reason: It needs more than 65,536 vertices, as in the case MostVertices.
  only_a_gpu_rejects_it: true

- file: 44-embedding-search/variants/shift_and_mask.cu
  after: 'while (atomicCAS(&in_use[query], 0, 1) != 0) __nanosleep(200);'
  line: '__threadfence();'
  becomes: ';'
  reason: The loads that follow are volatile, and start only once the lock is taken. CUDA's guide reads in this way with no fence.

- file: 44-embedding-search/variants/keeps_the_lock.cu
  after: 'while (atomicCAS(&in_use[query], 0, 1) != 0) __nanosleep(200);'
  line: '__threadfence();'
  becomes: ';'
  reason: The loads that follow are volatile, and start only once the lock is taken. CUDA's guide reads in this way with no fence.

- file: 44-embedding-search/variants/plain.cu
  after: '__global__ void score_documents(Args args) {'
  line: '__shared__ unsigned table[kCentroids][kParts + 1];'
  becomes: '__shared__ unsigned table[kCentroids][kParts + 1 - 1];'
  reason: The extra column is only padding.

- file: 44-embedding-search/variants/keeps_byte_loads.cu
  after: 'const int query = blockIdx.x;'
  line: 'const unsigned first = blockIdx.y * kDocumentsPerBlock + threadIdx.x;'
  becomes: 'const unsigned short first = blockIdx.y * kDocumentsPerBlock + threadIdx.x;'
  only_a_gpu_rejects_it: true
  reason: The index wraps at 65,536, and the cases of that size are too large for the simulator.

- file: 44-embedding-search/embedding_search.cu
  after: '__shared__ int centroids[kPartsPerPiece][kPieces][kCentroids];'
  line: '__shared__ int queries[kQueries * kPieces][kPartsPerPiece + 1];'
  becomes: '__shared__ int queries[kQueries * kPieces][kPartsPerPiece + 1 - 1];'
  reason: The extra column is only padding.

- file: 44-embedding-search/variants/keeps_byte_loads.cu
  after: '__global__ void pick_nearest(Args args) {'
  line: 'const int query = blockIdx.x;'
  becomes: 'const unsigned short query = blockIdx.x;'
  reason: There are 8 queries.

- file: 44-embedding-search/variants/keeps_the_lock.cu
  after: 'const int query = blockIdx.x;'
  line: 'const int centroid = blockIdx.y;'
  becomes: 'const unsigned short centroid = blockIdx.y;'
  reason: There are 16 centroids.

- file: 45-ct-preview/variants/sized_at_launch.cu
  after: 'const int row = blockIdx.y * kTile + threadIdx.y;'
  line: 'const int slice = blockIdx.z;'
  becomes: 'const unsigned short slice = blockIdx.z;'
  reason: There are at most 256 slices.

- file: 45-ct-preview/variants/single_precision.cu
  after: '__syncthreads();'
  line: 'const int column = blockIdx.x * kTile + threadIdx.x;'
  becomes: 'const unsigned short column = blockIdx.x * kTile + threadIdx.x;'
  reason: A side has at most 512 pixels.

- file: 45-ct-preview/ct_preview.cu
  after: '__shared__ float4 directions[kViewsPerStep];'
  line: 'const int column = blockIdx.x * kTile + threadIdx.x / 32 * 4 + threadIdx.x % 4;'
  becomes: 'const unsigned short column = blockIdx.x * kTile + threadIdx.x / 32 * 4 + threadIdx.x % 4;'
  reason: A side has at most 512 pixels.

- file: 46-market-risk/market_risk.cu
  after: '__global__ void __launch_bounds__(32 * kWarps) assess(Args args) {'
  line: '__shared__ float levels[32][kFactors + 1];'
  becomes: '__shared__ float levels[32][kFactors + 1 - 1];'
  reason: The extra column is only padding.

- file: 46-market-risk/variants/larger_blocks.cu
  after: '__global__ void __launch_bounds__(kFactors* kValueWarps) value_desks(Args args) {'
  line: 'const int desk = blockIdx.x;'
  becomes: 'const unsigned short desk = blockIdx.x;'
  reason: There are 3 desks.

- file: 46-market-risk/variants/many_blocks.cu
  after: 'float shortfall = 0;'
  line: 'const int first = blockIdx.y * kScenariosPerBlock;'
  becomes: 'const unsigned short first = blockIdx.y * kScenariosPerBlock;'
  only_a_gpu_rejects_it: true
  reason: The index wraps at 65,536, and the cases of that size are too large for the simulator.

- file: 46-market-risk/market_risk.cu
  after: 'const unsigned warp = threadIdx.y;'
  line: 'const unsigned first = blockIdx.x * 32;'
  becomes: 'const unsigned short first = blockIdx.x * 32;'
  only_a_gpu_rejects_it: true
  reason: The index wraps at 65,536, and the cases of that size are too large for the simulator.
