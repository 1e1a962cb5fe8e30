#include "functions/charset.h"

#include <fmt/core.h>
#include <iconv.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <memory>

#include "base/strings.h"
#include "functions/support.h"

namespace loam::functions {
namespace {

struct CharsetNames {
  std::string_view iconv;
  std::string_view iana;  // In lower case, with spaces between.
};

constexpr CharsetNames charset_names[] = {
    {"UTF-8", "utf-8 csutf8"},
    {"UTF-16", "utf-16 csutf16"},
    {"UTF-16BE", "utf-16be csutf16be"},
    {"UTF-16LE", "utf-16le csutf16le"},
    {"ASCII", "us-ascii us csascii iso646-us iso-ir-6 ansi_x3.4-1968 ansi_x3.4-1986 ibm367 cp367"},
    {"ISO-8859-1",
     "iso-8859-1 iso_8859-1 iso_8859-1:1987 latin1 l1 iso-ir-100 ibm819 cp819 csisolatin1"},
    {"ISO-8859-2", "iso-8859-2 iso_8859-2 iso_8859-2:1987 latin2 l2 iso-ir-101 csisolatin2"},
    {"ISO-8859-3", "iso-8859-3 iso_8859-3 iso_8859-3:1988 latin3 l3 iso-ir-109 csisolatin3"},
    {"ISO-8859-4", "iso-8859-4 iso_8859-4 iso_8859-4:1988 latin4 l4 iso-ir-110 csisolatin4"},
    {"ISO-8859-5", "iso-8859-5 iso_8859-5 iso_8859-5:1988 cyrillic iso-ir-144 csisolatincyrillic"},
    {"ISO-8859-6", "iso-8859-6 iso_8859-6 iso-8859-6-e iso-8859-6-i arabic ecma-114 asmo-708"},
    {"ISO-8859-7", "iso-8859-7 iso_8859-7 iso_8859-7:1987 greek greek8 elot_928 ecma-118"},
    {"ISO-8859-8", "iso-8859-8 iso_8859-8 iso-8859-8-e iso-8859-8-i hebrew iso-ir-138"},
    {"ISO-8859-9", "iso-8859-9 iso_8859-9 iso_8859-9:1989 latin5 l5 iso-ir-148 csisolatin5"},
    {"ISO-8859-10", "iso-8859-10 iso_8859-10:1992 latin6 l6 iso-ir-157 csisolatin6"},
    {"ISO-8859-13", "iso-8859-13 csiso885913"},
    {"ISO-8859-14", "iso-8859-14 iso_8859-14 latin8 l8 iso-celtic iso-ir-199 csiso885914"},
    {"ISO-8859-15", "iso-8859-15 iso_8859-15 latin-9 csiso885915"},
    {"ISO-8859-16", "iso-8859-16 iso_8859-16 latin10 l10 iso-ir-226 csiso885916"},
    {"CP874", "windows-874 cswindows874"},
    {"CP1250", "windows-1250 cswindows1250"},
    {"CP1251", "windows-1251 cswindows1251"},
    {"CP1252", "windows-1252 cswindows1252"},
    {"CP1253", "windows-1253 cswindows1253"},
    {"CP1254", "windows-1254 cswindows1254"},
    {"CP1255", "windows-1255 cswindows1255"},
    {"CP1256", "windows-1256 cswindows1256"},
    {"CP1257", "windows-1257 cswindows1257"},
    {"CP1258", "windows-1258 cswindows1258"},
    {"IBM037", "ibm037 cp037 csibm037 ebcdic-cp-us ebcdic-cp-ca ebcdic-cp-wt ebcdic-cp-nl"},
    {"IBM437", "ibm437 cp437 437 cspc8codepage437"},
    {"IBM850", "ibm850 cp850 850 cspc850multilingual"},
    {"IBM852", "ibm852 cp852 852 cspcp852"},
    {"IBM855", "ibm855 cp855 855 csibm855"},
    {"IBM858", "ibm00858 cp00858 ccsid00858 csibm00858"},
    {"IBM860", "ibm860 cp860 860 csibm860"},
    {"IBM862", "ibm862 cp862 862 cspc862latinhebrew"},
    {"IBM863", "ibm863 cp863 863 csibm863"},
    {"IBM865", "ibm865 cp865 865 csibm865"},
    {"IBM866", "ibm866 cp866 866 csibm866"},
    {"IBM1047", "ibm1047 ibm-1047 csibm1047"},
    {"IBM1140", "ibm01140 cp01140 ccsid01140 csibm01140"},
    {"KOI8-R", "koi8-r cskoi8r"},
    {"KOI8-U", "koi8-u cskoi8u"},
    {"MACINTOSH", "macintosh mac csmacintosh"},
    {"CP932", "shift_jis ms_kanji csshiftjis"},
    {"EUC-JP-MS", "euc-jp cseucpkdfmtjapanese"},
    {"ISO-2022-JP", "iso-2022-jp csiso2022jp"},
    {"CP949", "euc-kr cseuckr"},
    {"GBK", "gbk cp936 ms936 windows-936 csgbk"},
    {"GB18030", "gb18030 csgb18030"},
    {"BIG5-HKSCS", "big5 csbig5"},
};

std::optional<std::string> transcode(std::string_view input, const std::string& from,
                                     const std::string& to) {
  iconv_t converter = iconv_open(to.c_str(), from.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw CallError("this system's C library lacks the encoding; install its gconv modules");
  }
  const std::unique_ptr<void, decltype(&iconv_close)> owner(converter, iconv_close);
  std::string out;
  char* in = const_cast<char*>(input.data());  // iconv does not write to it.
  std::size_t in_left = input.size();
  for (bool done = false; !done;) {
    std::array<char, 4096> buffer{};
    char* next = buffer.data();
    std::size_t room = buffer.size();
    done = in_left == 0;  // A last call without input ends any shift state.
    const std::size_t inexact = iconv(converter, done ? nullptr : &in, &in_left, &next, &room);
    if (inexact == static_cast<std::size_t>(-1) && errno != E2BIG) return std::nullopt;
    append_bounded(out, {buffer.data(), buffer.size() - room});
  }
  return out;
}

}  // namespace

std::optional<Charset> Charset::find(std::string_view name) {
  const std::string wanted = ascii_lower(trim(name));
  for (const CharsetNames& names : charset_names) {
    for (const std::string_view alias : split(names.iana, ' ')) {
      if (alias == wanted) return Charset(names.iconv);
    }
  }
  return std::nullopt;
}

// Plain UTF-16 is big-endian unless a byte order mark says otherwise; iconv's follows the machine.
std::optional<std::string> Charset::encode(std::string_view text) const {
  if (iconv_name_ != "UTF-16") return transcode(text, "UTF-8", iconv_name_);
  return transcode(fmt::format("\ufeff{}", text), "UTF-8", "UTF-16BE");
}

std::optional<std::string> Charset::decode(std::string_view bytes) const {
  if (iconv_name_ != "UTF-16") return transcode(bytes, iconv_name_, "UTF-8");
  const bool little_endian = !consume(bytes, "\xfe\xff") && consume(bytes, "\xff\xfe");
  return transcode(bytes, little_endian ? "UTF-16LE" : "UTF-16BE", "UTF-8");
}

}  // namespace loam::functions
