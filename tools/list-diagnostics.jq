# Turns lines of `FILE:"code"_code, …` into a table for each area.

def area:
  { base: "Files and the language", value: "Files and the language", hcl: "Files and the language",
    functions: "Files and the language",
    address: "Configuration", config: "Configuration", schema: "Configuration",
    engine: "Planning and applying", plan: "Planning and applying", builtin: "Planning and applying",
    provisioner: "Planning and applying",
    provider: "Providers and modules", wire: "Providers and modules", net: "Providers and modules",
    install: "Providers and modules", lockfile: "Providers and modules",
    state: "State", backend: "State", encryption: "State",
    stack: "Terragrunt", testing: "Tests", upgrade: "Upgrades", codegen: "Typed SDKs",
    server: "The server" }[.] // "Commands";

def literal: "(?:\"(?:\\\\.|[^\"\\\\])*\" *)+";

# The text of adjacent C++ literals, as a table's cell.
def cell:
  gsub("(?<!\\\\)\" *\"|^\"|\" *$"; "") | gsub("(\\\\n| )+"; " ") | gsub("\\\\(?<c>.)"; .c)
  | gsub("(?<!{){[:0-9a-z.<>]*}|{}"; "…") | gsub("{{"; "{") | gsub("}}"; "}") | sub("[ :]+$"; "")
  | gsub("(?<c>[\\\\|*_<`\\[$])"; "\\" + .c);

# The literal that follows `opening`, if the argument there is one or is formatted from one.
def text_after(opening):
  capture(opening + " *(?:fmt::format\\( *)?(?<text>" + literal + ")[,)]").text | cell
  | select(test("[a-z]{3}"));

def row:
  (map(.summary) | unique | map(select(.))) as $summaries
  | .[0].code as $code
  | "| `\($code)` | "
    + if $summaries == [] then "*\($code | gsub("-"; " "))*"
      else $summaries[:3] | join("; ") end
    + " | \((map(.fix) + map(.cause) | map(select(.)))[0] // "") |";

[ inputs
  | capture("^src/(?<folder>[a-z]+)/[^:]*:\"(?<code>[^\"]+)\"_code(?<rest>.*)")
  | (.rest | gsub("R\"\\((?<raw>.*?)\\)\""; .raw | tojson)) as $rest
  | { code, area: (.folder | area),
      summary: [$rest | text_after("^,")][0],
      cause: [$rest | text_after("\\.because\\(")][0],
      fix: [$rest | text_after("\\.fix\\(")][0] } ]
| group_by(.code) | group_by(.[0].area)[]
| "\n## \(.[0][0].area)\n\n| code | message | cause or fix |\n|---|---|---|", (.[] | row)
