#include "provisioner/ssh/credentials.h"

#include <fmt/core.h>

#include <stdexcept>

#include "base/os/sockets.h"
#include "base/strings.h"

namespace loam::provisioner::ssh {
namespace {

/// A word of a public key or certificate as OpenSSH writes it: "TYPE BASE64 COMMENT".
std::string key_word(std::string_view text, std::size_t index) {
  const std::vector<std::string_view> words = split(trim(text), ' ');
  return index < words.size() ? std::string(trim(words[index])) : std::string();
}

Key read_public_key(std::string_view text, std::string_view argument,
                    decltype(Library::ssh_pki_import_pubkey_base64) import) {
  ssh_key key = nullptr;
  const ssh_keytypes_e type = lib().ssh_key_type_from_name(key_word(text, 0).c_str());
  if (type == SSH_KEYTYPE_UNKNOWN || import(key_word(text, 1).c_str(), type, &key) != SSH_OK) {
    throw std::runtime_error(
        fmt::format("The connection's {} is not in OpenSSH's one-line form.", argument));
  }
  return Key(key);
}

Key read_private_key(std::string_view text) {
  // Without a function to ask, OpenSSL would prompt for a passphrase on the terminal.
  const auto no_passphrase = [](const char*, char*, std::size_t, int, int, void*) { return -1; };
  ssh_key key = nullptr;
  const std::string pem = std::string(trim(text)) + "\n";
  if (lib().ssh_pki_import_privkey_base64(pem.c_str(), nullptr, no_passphrase, nullptr, &key) !=
      SSH_OK) {
    throw std::runtime_error(
        "The connection's private key cannot be read. It must be the key's text, not its path, "
        "and have no passphrase: give a key with one to the SSH agent.");
  }
  return Key(key);
}

}  // namespace

Credentials::Credentials(Host host, std::string agent_socket)
    : host_(std::move(host)), agent_socket_(std::move(agent_socket)) {
  if (!host_.host_key.empty()) {
    host_key_ = read_public_key(host_.host_key, "host key", lib().ssh_pki_import_pubkey_base64);
  }
  if (host_.private_key.empty()) return;
  private_key_ = read_private_key(host_.private_key);
  if (host_.certificate.empty()) return;
  const Key certificate =
      read_public_key(host_.certificate, "certificate", lib().ssh_pki_import_cert_base64);
  if (lib().ssh_pki_copy_cert_to_privkey(certificate.get(), private_key_.get()) != SSH_OK) {
    throw std::runtime_error("The connection's certificate is not for its private key.");
  }
}

std::string Credentials::host_key_algorithms() const {
  const std::string type = key_word(host_.host_key, 0);
  return type == "ssh-rsa" ? "rsa-sha2-512,rsa-sha2-256,ssh-rsa" : type;
}

void Credentials::check_host_key(ssh_session session) const {
  if (!host_key_) return;
  ssh_key shown = nullptr;
  lib().ssh_get_server_publickey(session, &shown);
  const Key owned(shown);
  if (shown == nullptr || lib().ssh_key_cmp(shown, host_key_.get(), SSH_KEY_CMP_PUBLIC) != 0) {
    throw std::runtime_error(
        fmt::format("the host key of {} is not the expected one (Loam does not support the key of "
                    "a certificate authority here)",
                    host_.name));
  }
}

bool Credentials::answer_prompts(ssh_session session) const {
  constexpr int most_rounds = 8;
  int result = lib().ssh_userauth_kbdint(session, nullptr, nullptr);
  for (int round = 0; result == SSH_AUTH_INFO && round < most_rounds; ++round) {
    const int prompts = lib().ssh_userauth_kbdint_getnprompts(session);
    for (int prompt = 0; prompt < prompts; ++prompt) {
      lib().ssh_userauth_kbdint_setanswer(session, prompt, host_.password.c_str());
    }
    result = lib().ssh_userauth_kbdint(session, nullptr, nullptr);
  }
  return result == SSH_AUTH_SUCCESS;
}

bool Credentials::ask_agent(ssh_session session) const {
  Descriptor agent = os::connect_unix_socket(agent_socket_);
  return agent && lib().ssh_set_agent_socket(session, agent.release()) == SSH_OK &&
         lib().ssh_userauth_agent(session, nullptr) == SSH_AUTH_SUCCESS;
}

void Credentials::log_in(ssh_session session) const {
  const auto worked = [](int result) { return result == SSH_AUTH_SUCCESS; };
  const auto may_send_password = [&](unsigned method) {
    const auto offered = static_cast<unsigned>(lib().ssh_userauth_list(session, nullptr));
    return !host_.password.empty() && (offered & method) != 0;
  };
  if (worked(lib().ssh_userauth_none(session, nullptr))) return;
  if (private_key_ && worked(lib().ssh_userauth_publickey(session, nullptr, private_key_.get()))) {
    return;
  }
  if (may_send_password(SSH_AUTH_METHOD_PASSWORD) &&
      worked(lib().ssh_userauth_password(session, nullptr, host_.password.c_str()))) {
    return;
  }
  if (may_send_password(SSH_AUTH_METHOD_INTERACTIVE) && answer_prompts(session)) return;
  if (!agent_socket_.empty() && ask_agent(session)) return;
  throw std::runtime_error(
      fmt::format("SSH authentication failed for {}@{}:{}", host_.user, host_.name, host_.port));
}

}  // namespace loam::provisioner::ssh
