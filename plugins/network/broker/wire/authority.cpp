#include "wire/authority.hpp"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/x509v3.h>

#include <set>

#include "common/addresses.hpp"
#include "common/broker_link.hpp"
#include "common/certificates.hpp"
#include "common/environment.hpp"

namespace tenon::network {
namespace {

constexpr long hour_seconds = 3600;
/// No sandbox can use it beyond its own end, since the key goes with that.
constexpr long lifetime_seconds = hour_seconds * 24 * 30;
constexpr std::size_t most_kept_servers = 256;

template <class T>
T must(T outcome) {
  if (!outcome) throw std::runtime_error("OpenSSL cannot make a certificate");
  return outcome;
}

Owned<EVP_PKEY> new_key() {
  return {must(EVP_EC_gen("P-256")), EVP_PKEY_free};
}

using Extensions = std::initializer_list<std::pair<int, std::string>>;

/// Without an issuer it signs itself.
Owned<X509> new_certificate(const char* name, EVP_PKEY* key, X509* issuer, EVP_PKEY* signer,
                            Extensions extensions) {
  Owned<X509> made(must(X509_new()), X509_free);
  if (issuer == nullptr) issuer = made.get();
  std::uint64_t serial = 0;
  must(RAND_bytes(reinterpret_cast<unsigned char*>(&serial), sizeof serial) == 1);
  must(X509_set_version(made.get(), X509_VERSION_3));
  must(ASN1_INTEGER_set_uint64(X509_get_serialNumber(made.get()), serial >> 1));
  must(X509_gmtime_adj(X509_getm_notBefore(made.get()), -hour_seconds));
  must(X509_gmtime_adj(X509_getm_notAfter(made.get()), lifetime_seconds));
  must(X509_NAME_add_entry_by_txt(X509_get_subject_name(made.get()), "CN", MBSTRING_ASC,
                                  reinterpret_cast<const unsigned char*>(name), -1, -1, 0));
  must(X509_set_issuer_name(made.get(), X509_get_subject_name(issuer)));
  must(X509_set_pubkey(made.get(), key));
  X509V3_CTX context{};
  X509V3_set_ctx(&context, issuer, made.get(), nullptr, nullptr, 0);
  for (const auto& [kind, value] : extensions) {
    const Owned<X509_EXTENSION> extension(must(X509V3_EXT_conf_nid(nullptr, &context, kind, value.c_str())),
                                          X509_EXTENSION_free);
    must(X509_add_ext(made.get(), extension.get(), -1));
  }
  must(X509_sign(made.get(), signer, EVP_sha256()));
  return made;
}

}  // namespace

Authority::Authority() : key_(new_key()), servers_key_(new_key()) {
  own_ = new_certificate("Tenon's broker, for one sandbox", key_.get(), nullptr, key_.get(),
                         {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
                          {NID_key_usage, "critical,keyCertSign"},
                          {NID_subject_key_identifier, "hash"}});
}

std::string Authority::trusted_pem() const {
  const Owned<BIO> memory(must(BIO_new(BIO_s_mem())), BIO_vfree);
  must(PEM_write_bio_X509(memory.get(), own_.get()));
  char* text = nullptr;
  const auto size = static_cast<std::size_t>(BIO_get_mem_data(memory.get(), &text));
  std::set<std::string> files{authorities_file()};
  for (const char* name : authority_variables) files.insert(environment_variable(name));
  std::string pem(text, size);
  for (const std::string& file : files) pem += certificates_in(file);
  return pem;
}

Owned<X509> Authority::issue(const std::string& host) const {
  const auto ip = ip_in(host);
  return new_certificate(
      "A host behind Tenon's broker", servers_key_.get(), own_.get(), key_.get(),
      {{NID_subject_alt_name, ip ? concat("IP:", trim(ip_text(*ip), "[]")) : concat("DNS:", trim(host, "."))},
       {NID_ext_key_usage, "serverAuth"},
       {NID_authority_key_identifier, "keyid"}});
}

Owned<SSL> Authority::serve_as(const std::string& host) {
  const std::scoped_lock lock(mutex_);
  if (!servers_.contains(host)) {
    if (servers_.size() == most_kept_servers) servers_.clear();
    Owned<SSL_CTX> context(must(SSL_CTX_new(TLS_server_method())), SSL_CTX_free);
    must(SSL_CTX_use_cert_and_key(context.get(), issue(host).get(), servers_key_.get(), nullptr, 1));
    servers_.emplace(host, std::move(context));
  }
  Owned<SSL> tls(must(SSL_new(servers_.at(host).get())), SSL_free);
  SSL_set_accept_state(tls.get());
  return tls;
}

Owned<SSL> client_of(const std::string& host) {
  // Reading the system's authorities takes longer than many requests.
  static SSL_CTX* const shared = [] {
    SSL_CTX* context = must(SSL_CTX_new(TLS_client_method()));
    must(SSL_CTX_set_default_verify_dir(context));
    // Without a file that can be read, it trusts fewer.
    if (SSL_CTX_load_verify_file(context, authorities_file().c_str()) != 1) ERR_clear_error();
    must(SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION));
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
    return context;
  }();
  Owned<SSL> tls(must(SSL_new(shared)), SSL_free);
  std::string name(trim(host, "[]."));
  if (ip_in(host)) {
    must(X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(tls.get()), name.c_str()));
  } else {
    must(SSL_set1_host(tls.get(), name.c_str()));
    must(SSL_ctrl(tls.get(), SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name, name.data()));
  }
  SSL_set_connect_state(tls.get());
  return tls;
}

}  // namespace tenon::network
