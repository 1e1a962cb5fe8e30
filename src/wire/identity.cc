#include "wire/identity.h"

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <memory>
#include <stdexcept>

namespace loam::wire {
namespace {

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

void require_openssl(bool succeeded) {
  if (!succeeded) throw std::runtime_error("cannot make a TLS certificate");
}

void add_extension(X509* certificate, int id, const char* value) {
  const Owned<X509_EXTENSION> extension(X509V3_EXT_conf_nid(nullptr, nullptr, id, value),
                                        X509_EXTENSION_free);
  require_openssl(extension && X509_add_ext(certificate, extension.get(), -1) == 1);
}

std::string take_text(BIO* buffer) {
  std::string text(BIO_ctrl_pending(buffer), '\0');
  BIO_read(buffer, text.data(), static_cast<int>(text.size()));
  return text;
}

}  // namespace

Identity make_identity(const char* names) {
  const Owned<EVP_PKEY> key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free);
  const Owned<X509> owned(X509_new(), X509_free);
  const Owned<BIO> buffer(BIO_new(BIO_s_mem()), BIO_free_all);
  require_openssl(key && owned && buffer);

  X509* certificate = owned.get();
  constexpr long year_seconds = 365L * 24 * 60 * 60;
  X509_set_version(certificate, X509_VERSION_3);
  ASN1_INTEGER_set(X509_get_serialNumber(certificate), 1);
  X509_gmtime_adj(X509_getm_notBefore(certificate), -30);
  X509_gmtime_adj(X509_getm_notAfter(certificate), year_seconds);
  X509_NAME* name = X509_get_subject_name(certificate);
  X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC,
                             reinterpret_cast<const unsigned char*>("localhost"), -1, -1, 0);
  X509_set_issuer_name(certificate, name);
  X509_set_pubkey(certificate, key.get());
  add_extension(certificate, NID_basic_constraints, "critical,CA:TRUE");
  add_extension(certificate, NID_key_usage, "critical,digitalSignature,keyCertSign");
  add_extension(certificate, NID_ext_key_usage, "clientAuth,serverAuth");
  add_extension(certificate, NID_subject_alt_name, names);
  require_openssl(X509_sign(certificate, key.get(), EVP_sha256()) > 0);

  Identity identity;
  require_openssl(PEM_write_bio_X509(buffer.get(), certificate) == 1);
  identity.certificate = take_text(buffer.get());
  require_openssl(PEM_write_bio_PrivateKey(buffer.get(), key.get(), nullptr, nullptr, 0, nullptr,
                                           nullptr) == 1);
  identity.key = take_text(buffer.get());
  return identity;
}

}  // namespace loam::wire
