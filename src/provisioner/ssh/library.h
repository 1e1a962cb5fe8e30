#pragma once

#include <libssh/callbacks.h>
#include <libssh/libssh.h>

#include <memory>

// libssh is loaded on first use: linking it would slow every start of Loam. Only for this folder.
namespace loam::provisioner::ssh {

// clang-format off
#define LOAM_LIBSSH_FUNCTIONS(X) \
  X(channel_free) X(channel_get_exit_status) X(channel_is_eof) X(channel_new) \
  X(channel_open_forward) X(channel_open_session) X(channel_read) X(channel_read_nonblocking) \
  X(channel_request_auth_agent) X(channel_request_exec) X(channel_request_pty_size) \
  X(channel_write) X(connect) X(disconnect) X(free) X(get_error) X(get_server_publickey) \
  X(key_cmp) X(key_free) X(key_type_from_name) X(new) X(options_set) X(pki_copy_cert_to_privkey) \
  X(pki_import_cert_base64) X(pki_import_privkey_base64) X(pki_import_pubkey_base64) \
  X(set_agent_socket) X(set_callbacks) X(userauth_agent) X(userauth_kbdint) \
  X(userauth_kbdint_getnprompts) X(userauth_kbdint_setanswer) X(userauth_list) X(userauth_none) \
  X(userauth_password) X(userauth_publickey)
// clang-format on

struct Library {
#define LOAM_LIBSSH_MEMBER(name) decltype(&::ssh_##name) ssh_##name = nullptr;
  LOAM_LIBSSH_FUNCTIONS(LOAM_LIBSSH_MEMBER)
#undef LOAM_LIBSSH_MEMBER
};

/// Throws `std::runtime_error` if libssh is not installed.
[[nodiscard]] const Library& lib();

struct Release {
  void operator()(ssh_key key) const { lib().ssh_key_free(key); }
  void operator()(ssh_channel channel) const { lib().ssh_channel_free(channel); }
};
using Key = std::unique_ptr<ssh_key_struct, Release>;
using Channel = std::unique_ptr<ssh_channel_struct, Release>;

}  // namespace loam::provisioner::ssh
