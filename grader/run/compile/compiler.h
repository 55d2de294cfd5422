#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "compile/compiler_facts.h"
#include "compile/kernel_files.h"
#include "compile/needed_architecture.h"

namespace clinic {

/// One kernel file in UTF-8, and all that it may include besides the system's headers.
struct Source {
  std::string name;  ///< The copy's file name, as line information will record it.
  std::string text;
  std::string lesson_header;
  Headers headers{};
  bool debug = false;                ///< For cuda-gdb, and so unoptimised.
  std::optional<int> ptxas_level{};  ///< How much ptxas may optimise, if less than it would.
  NeededArchitecture needed_architecture{};

  /// The names of the kernel file, of lesson.h and of the headers, without their folders.
  [[nodiscard]] std::vector<std::string> file_names() const;
  void write_into(const fs::path& folder) const;
  [[nodiscard]] bool has_text_of(const Source& other) const {
    return text == other.text && headers == other.headers;
  }
};

/// Why there is no module.
enum class Refusal : std::uint8_t {
  none,
  source,   ///< The file is at fault.
  limit,    ///< nvcc passed its limit of time or memory, as it may on a busy machine.
  machine,  ///< A full disk, a broken toolkit or a kill from outside. It says nothing of the file.
};

struct Compiled {
  std::optional<fs::path> module;  ///< In the cache.
  std::string diagnostics;         ///< Errors, or the warnings of a source that compiled.
  Refusal refusal = Refusal::none;
};

/// The PTX from which a module in the cache was made.
inline fs::path ptx_beside(fs::path module) { return module.replace_extension("ptx"); }

/// What the compiler made of a kernel file, in text.
struct Listing {
  std::string file_name;
  std::string ptx;
  std::string resources;  ///< ptxas's report of registers, stack and spills.

  /// False if ptxas has moved to registers all that the PTX keeps in local memory.
  [[nodiscard]] bool has_stack() const;
};

/// Turns a kernel file into a shared object that a worker can load.
class Compiler {
 public:
  Compiler(Toolkit toolkit, CompilerFacts facts, Sandbox sandbox, fs::path cache, int architecture);

  /// Cached by the source, the header, the flags, the architecture and both compilers.
  [[nodiscard]] Compiled compile(const Source& source) const;

  /// Of a source that is known to compile.
  [[nodiscard]] Listing list(const Source& source) const;

 private:
  struct Attempt;

  [[nodiscard]] Compiled compile_afresh(const Source& source) const;
  [[nodiscard]] Compiled refusal_of(const Source& source, const Attempt& attempt) const;
  [[nodiscard]] Attempt run_nvcc(const Source& source, std::vector<std::string> options) const;
  [[nodiscard]] Attempt run_nvcc_once(const Source& source,
                                      const std::vector<std::string>& options) const;
  [[nodiscard]] std::vector<std::string> flags_for(const Source& source) const;
  [[nodiscard]] std::string key_of(const Source& source) const;
  [[nodiscard]] std::optional<fs::path> foreign_include(const fs::path& folder) const;

  Toolkit toolkit_;
  CompilerFacts facts_;
  Sandbox sandbox_;
  fs::path cache_;
  int architecture_;
};

}  // namespace clinic
