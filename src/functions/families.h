#pragma once

#include "functions/declaration.h"
#include "functions/library.h"

// Each family is declared by the file of its name. What it is given must outlive its functions.
namespace loam::functions {

class PatternCache;

Family number_functions();
Family string_functions();
Family format_functions();
Family regex_functions(PatternCache& patterns);
Family list_functions();
Family map_functions();
Family set_functions();
Family search_functions();
Family conversion_functions();
Family encoding_functions();
Family document_functions();
Family file_functions(const Context& context);
Family template_functions(const Context& context, const Library& library);
Family time_functions(const Context& context);
Family crypto_functions(const Context& context);
Family network_functions();

/// `type`, which only the console has.
Family console_functions();
/// `list` and `map`, which exist only to say what replaced them.
Family retired_functions();

}  // namespace loam::functions
