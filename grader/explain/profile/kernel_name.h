#pragma once

#include <string>

namespace clinic {

/// A kernel's symbol as people know it: demangled, and without its result and parameters.
std::string short_name_of(const std::string& symbol);
/// The same for a name that is demangled already.
std::string without_signature(std::string name);

/// The library that a kernel of this short name is from, or "".
std::string library_of(const std::string& name);

}  // namespace clinic
