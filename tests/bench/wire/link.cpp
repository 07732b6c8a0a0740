#include "tests/bench/wire/link.h"

#include <arpa/inet.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>
#include <sys/socket.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "tests/bench/wire/messages.h"

namespace wire {
namespace {

constexpr std::size_t tls_read_bytes = std::size_t{1} << 16;

void set_option(const Fd& socket, int level, int name, int value) {
  ::setsockopt(socket.get(), level, name, &value, sizeof value);
}

Fd open_socket() {
  Fd socket(::socket(AF_INET, SOCK_STREAM, 0));
  set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
  set_option(socket, SOL_SOCKET, SO_REUSEADDR, 1);
  return socket;
}

Fd attached(Fd socket, const Address& to, int (*attach)(int, const sockaddr*, socklen_t)) {
  sockaddr_in address{.sin_family = AF_INET,
                      .sin_port = htons(static_cast<std::uint16_t>(to.port))};
  if (::inet_pton(AF_INET, to.host.c_str(), &address.sin_addr) != 1 ||
      attach(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    die("cannot use " + to.host + ":" + std::to_string(to.port));
  }
  return socket;
}

TlsContext one_cipher_context(const SSL_METHOD* method) {
  TlsContext context(SSL_CTX_new(method), SSL_CTX_free);
  if (!context || SSL_CTX_set_min_proto_version(context.get(), TLS1_3_VERSION) != 1 ||
      SSL_CTX_set_ciphersuites(context.get(), "TLS_AES_256_GCM_SHA384") != 1) {
    die("cannot set up TLS");
  }
  SSL_CTX_set_read_ahead(context.get(), 1);
  SSL_CTX_set_default_read_buffer_len(context.get(), tls_read_bytes);
  return context;
}

}  // namespace

void die(std::string_view why) {
  std::fprintf(stderr, "wire: %.*s\n", static_cast<int>(why.size()), why.data());
  std::_Exit(1);
}

Fd listen_on(const Address& address) {
  Fd socket = attached(open_socket(), address, ::bind);
  if (::listen(socket.get(), SOMAXCONN) != 0) die("cannot listen");
  return socket;
}

Fd connect_to(const Address& address) { return attached(open_socket(), address, ::connect); }

Fd connect_narrowly_to(const Address& address) {
  Fd socket = open_socket();
  set_option(socket, SOL_SOCKET, SO_RCVBUF, 8192);
  set_option(socket, IPPROTO_TCP, TCP_MAXSEG, 1400);
  return attached(std::move(socket), address, ::connect);
}

bool write_all(int socket, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(socket, bytes.data(), bytes.size());
    if (written <= 0) return false;
    bytes.remove_prefix(written);
  }
  return true;
}

TlsContext client_tls() { return one_cipher_context(TLS_client_method()); }

TlsContext server_tls(const std::string& identity_pem) {
  TlsContext context = one_cipher_context(TLS_server_method());
  if (SSL_CTX_use_certificate_chain_file(context.get(), identity_pem.c_str()) != 1 ||
      SSL_CTX_use_PrivateKey_file(context.get(), identity_pem.c_str(), SSL_FILETYPE_PEM) != 1) {
    die("cannot read a certificate and its key from " + identity_pem);
  }
  return context;
}

Link::Link(Fd socket, const TlsContext& tls)
    : socket_(std::move(socket)), ssl_(tls ? SSL_new(tls.get()) : nullptr, SSL_free) {
  if (!tls) return;
  if (!ssl_ || SSL_set_fd(ssl_.get(), socket_.get()) != 1) die("cannot start TLS");
  if (SSL_is_server(ssl_.get()) == 1) {
    SSL_set_accept_state(ssl_.get());
  } else {
    SSL_set_connect_state(ssl_.get());
  }
}

bool Link::shake_hands() { return !ssl_ || SSL_do_handshake(ssl_.get()) == 1; }

bool Link::send(std::string_view frame) {
  if (!ssl_) return write_all(socket_.get(), frame);
  return SSL_write(ssl_.get(), frame.data(), static_cast<int>(frame.size())) > 0;
}

int Link::receive(Head& head) {
  if (!read(head.data(), 4)) return -1;
  const int size = number_at(head.data(), 4);
  if (size < 0) return -1;
  const std::size_t kept = std::min<std::size_t>(size, head.size());
  return read(head.data(), kept) && discard(size - kept) ? size : -1;
}

bool Link::read(char* into, std::size_t count) {
  if (!ssl_) return ::recv(socket_.get(), into, count, MSG_WAITALL) == static_cast<ssize_t>(count);
  for (std::size_t got = 0; count > 0; into += got, count -= got) {
    if (SSL_read_ex(ssl_.get(), into, count, &got) != 1) return false;
  }
  return true;
}

bool Link::discard(std::size_t count) {
  std::array<char, SSL3_RT_MAX_PLAIN_LENGTH> record;
  while (count > 0) {
    // MSG_TRUNC has the kernel drop the bytes without copying them.
    const ssize_t got =
        ssl_ ? SSL_read(ssl_.get(), record.data(), static_cast<int>(std::min(count, record.size())))
             : ::recv(socket_.get(), nullptr, count, MSG_TRUNC);
    if (got <= 0) return false;
    count -= got;
  }
  return true;
}

}  // namespace wire
