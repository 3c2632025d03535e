// Reading certificates and the containers around them: PKCS #12 and SPKAC.
#include "native/crypto/certificate.hpp"

#include <openssl/pem.h>
#include <openssl/pkcs12.h>
#include <openssl/x509v3.h>

#include "native/crypto/parts.hpp"

namespace gyre::crypto {
namespace {

// PEM or DER. If it is neither, the complaint is PEM's.
Attempt<Certificate> read_certificate(View bytes) {
  const Bio source = read_from(bytes);
  X509* found =
      source ? PEM_read_bio_X509_AUX(source.get(), nullptr, give_passphrase, nullptr) : nullptr;
  const unsigned char* next = octets(bytes);
  if (found == nullptr) found = d2i_X509(nullptr, &next, std::ssize(bytes));
  if (found == nullptr) return openssl_error("Failed to parse certificate");
  ERR_clear_error();
  return Certificate::adopt(found);
}

Attempt<Secret> write_certificate(const Certificate& certificate, bool pem) {
  const Bio sink = make_sink();
  return succeeded((pem ? PEM_write_bio_X509 : i2d_X509_bio)(sink.get(), certificate.x509.get()))
      .and_then([&] { return Secret::copy(contents_of(sink)); });
}

std::string printed(auto print) {
  const Bio sink(BIO_new(BIO_s_mem()));
  print(sink.get());
  return text_of(sink);
}

std::string object_number(const ASN1_OBJECT* object) {
  std::array<char, 256> text{};
  OBJ_obj2txt(text.data(), text.size(), object, 1);
  return text.data();
}

std::string object_name(const ASN1_OBJECT* object, const char* (*name_of)(int)) {
  const int nid = OBJ_obj2nid(object);
  return nid != NID_undef ? name_of(nid) : object_number(object);
}

std::string bytes_of(const ASN1_STRING* text) {
  return {reinterpret_cast<const char*>(ASN1_STRING_get0_data(text)),
          static_cast<std::size_t>(ASN1_STRING_length(text))};
}

using Labelled = std::pair<std::string, std::string>;

std::vector<Labelled> name_entries(const X509_NAME* name) {
  std::vector<Labelled> entries;
  for (int i = 0; i < X509_NAME_entry_count(name); i++) {
    const X509_NAME_ENTRY* entry = X509_NAME_get_entry(name, i);
    entries.emplace_back(
        object_name(X509_NAME_ENTRY_get_object(entry), OBJ_nid2sn), printed([&](BIO* sink) {
          ASN1_STRING_print_ex(sink, X509_NAME_ENTRY_get_data(entry), ASN1_STRFLGS_UTF8_CONVERT);
        }));
  }
  return entries;
}

std::string name_lines(const X509_NAME* name) {
  constexpr auto flags = ASN1_STRFLGS_ESC_2253 | ASN1_STRFLGS_ESC_CTRL | ASN1_STRFLGS_UTF8_CONVERT |
                         XN_FLAG_SEP_MULTILINE | XN_FLAG_FN_SN;
  return printed([&](BIO* sink) { X509_NAME_print_ex(sink, name, 0, flags); });
}

// A GeneralName. The library escapes `text`, which is whatever the certificate's author chose.
struct AltName {
  std::string kind;
  std::string text;
  bool is_utf8 = false;  // Or else it should be ASCII, and is widened as Latin-1.

  static constexpr auto fields() {
    return std::tuple{js::Field{"kind", &AltName::kind}, js::Field{"text", &AltName::text},
                      js::Field{"isUtf8", &AltName::is_utf8}};
  }
};

std::string widened(const ASN1_STRING* text) {
  return printed([&](BIO* sink) { ASN1_STRING_print_ex(sink, text, ASN1_STRFLGS_UTF8_CONVERT); });
}

AltName other_name(const OTHERNAME& name) {
  constexpr std::array known{std::pair{NID_id_on_SmtpUTF8Mailbox, "SmtpUTF8Mailbox:"},
                             std::pair{NID_ms_upn, "UPN:"}, std::pair{NID_XmppAddr, "XmppAddr:"},
                             std::pair{NID_SRVName, "SRVName:"},
                             std::pair{NID_NAIRealm, "NAIRealm:"}};
  for (const auto& [nid, prefix] : known) {
    const int wanted = nid == NID_SRVName ? V_ASN1_IA5STRING : V_ASN1_UTF8STRING;
    if (OBJ_obj2nid(name.type_id) != nid || name.value->type != wanted) continue;
    return {"othername", prefix + widened(name.value->value.asn1_string), nid != NID_SRVName};
  }
  return {"othername", "<unsupported>"};
}

AltName alt_name(GENERAL_NAME& name) {
  switch (name.type) {
    case GEN_DNS: return {"DNS", widened(name.d.dNSName)};
    case GEN_EMAIL: return {"email", widened(name.d.rfc822Name)};
    case GEN_URI: return {"URI", widened(name.d.uniformResourceIdentifier)};
    case GEN_RID: return {"Registered ID", object_number(name.d.registeredID)};
    case GEN_OTHERNAME: return other_name(*name.d.otherName);
    case GEN_X400: return {"X400Name", "<unsupported>"};
    case GEN_DIRNAME: {
      constexpr auto flags = XN_FLAG_RFC2253 & ~ASN1_STRFLGS_ESC_MSB & ~ASN1_STRFLGS_ESC_CTRL;
      auto print = [&](BIO* sink) { X509_NAME_print_ex(sink, name.d.directoryName, 0, flags); };
      return {"DirName", printed(print), true};
    }
    case GEN_IPADD: {
      const std::string line = printed([&](BIO* sink) { GENERAL_NAME_print(sink, &name); });
      return {"IP Address", line.substr(line.find(':') + 1)};
    }
    default: return {"EdiPartyName", "<unsupported>"};
  }
}

// Undefined if the extension is absent or malformed.
template <class List, auto release>
auto read_extension(const X509* certificate, int nid, auto convert) {
  const Owned<List, release> list(
      static_cast<List*>(X509_get_ext_d2i(certificate, nid, nullptr, nullptr)));
  std::optional<std::vector<decltype(convert(nullptr))>> items;
  if (list) items.emplace();
  const auto* stack = reinterpret_cast<const OPENSSL_STACK*>(list.get());
  for (int i = 0; i < OPENSSL_sk_num(stack); i++) {
    items->push_back(convert(OPENSSL_sk_value(stack, i)));
  }
  return items;
}

struct CertificateFacts {
  std::string subject, issuer;
  std::vector<Labelled> subject_entries, issuer_entries;
  std::optional<std::vector<AltName>> alt_names;
  std::optional<std::vector<std::pair<std::string, AltName>>> access;
  std::optional<Names> usages;
  std::string valid_from, valid_to, serial_number, signature_name, signature_number;
  bool is_authority = false;

  static constexpr auto fields() {
    using Self = CertificateFacts;
    return std::tuple{js::Field{"subject", &Self::subject},
                      js::Field{"issuer", &Self::issuer},
                      js::Field{"subjectEntries", &Self::subject_entries},
                      js::Field{"issuerEntries", &Self::issuer_entries},
                      js::Field{"altNames", &Self::alt_names},
                      js::Field{"access", &Self::access},
                      js::Field{"usages", &Self::usages},
                      js::Field{"validFrom", &Self::valid_from},
                      js::Field{"validTo", &Self::valid_to},
                      js::Field{"serialNumber", &Self::serial_number},
                      js::Field{"signatureName", &Self::signature_name},
                      js::Field{"signatureNumber", &Self::signature_number},
                      js::Field{"isAuthority", &Self::is_authority}};
  }
};

std::string serial_number_of(const X509* certificate) {
  const Bignum number(ASN1_INTEGER_to_BN(X509_get0_serialNumber(certificate), nullptr));
  char* digits = number ? BN_bn2hex(number.get()) : nullptr;
  std::string text = digits != nullptr ? digits : "";
  OPENSSL_free(digits);
  return text;
}

CertificateFacts describe_certificate(const Certificate& certificate) {
  const ErrorScope scope;
  X509* x509 = certificate.x509.get();
  auto date = [](const ASN1_TIME* time) {
    return printed([&](BIO* sink) { ASN1_TIME_print(sink, time); });
  };
  const X509_ALGOR* signature = nullptr;
  X509_get0_signature(nullptr, &signature, x509);
  return {
      .subject = name_lines(X509_get_subject_name(x509)),
      .issuer = name_lines(X509_get_issuer_name(x509)),
      .subject_entries = name_entries(X509_get_subject_name(x509)),
      .issuer_entries = name_entries(X509_get_issuer_name(x509)),
      .alt_names = read_extension<GENERAL_NAMES, GENERAL_NAMES_free>(
          x509, NID_subject_alt_name,
          [](void* name) { return alt_name(*static_cast<GENERAL_NAME*>(name)); }),
      .access = read_extension<AUTHORITY_INFO_ACCESS, AUTHORITY_INFO_ACCESS_free>(
          x509, NID_info_access,
          [](void* item) {
            const auto& access = *static_cast<ACCESS_DESCRIPTION*>(item);
            return std::pair{object_name(access.method, OBJ_nid2ln), alt_name(*access.location)};
          }),
      .usages = read_extension<EXTENDED_KEY_USAGE, EXTENDED_KEY_USAGE_free>(
          x509, NID_ext_key_usage,
          [](void* usage) { return object_number(static_cast<ASN1_OBJECT*>(usage)); }),
      .valid_from = date(X509_get0_notBefore(x509)),
      .valid_to = date(X509_get0_notAfter(x509)),
      .serial_number = serial_number_of(x509),
      .signature_name = object_name(signature->algorithm, OBJ_nid2ln),
      .signature_number = object_number(signature->algorithm),
      .is_authority = X509_check_ca(x509) == 1,
  };
}

Attempt<Key> certified_key(const Certificate& certificate) {
  prefer_seeds();
  EVP_PKEY* pair = X509_get_pubkey(certificate.x509.get());
  if (pair == nullptr) return openssl_error("Failed to get public key");
  return Key::adopt(pair);
}

// The name in the certificate that matches. `kind` is "host", "email" or "ip".
Attempt<std::optional<std::string>> match_name(const Certificate& certificate,
                                               std::string_view kind, const std::string& name,
                                               unsigned flags) {
  const ErrorScope scope;
  X509* x509 = certificate.x509.get();
  char* matched = nullptr;
  int verdict = -2;
  if (kind == "host") verdict = X509_check_host(x509, name.data(), name.size(), flags, &matched);
  if (kind == "email") verdict = X509_check_email(x509, name.data(), name.size(), flags);
  if (kind == "ip") verdict = X509_check_ip_asc(x509, whole_name(name), flags);
  std::string found = matched != nullptr ? matched : name;
  OPENSSL_free(matched);
  if (verdict == -2) {
    const char* message = kind == "ip" ? "Invalid IP" : "Invalid name";
    return refuse("ERR_INVALID_ARG_VALUE", message, js::Failure::Kind::type);
  }
  if (verdict < 0) return openssl_error();
  return verdict == 1 ? std::optional(std::move(found)) : std::nullopt;
}

bool is_issued_by(const Certificate& certificate, const Certificate& issuer) {
  const ErrorScope scope;
  return X509_check_issued(issuer.x509.get(), certificate.x509.get()) == X509_V_OK;
}

bool is_signed_by(const Certificate& certificate, const Key& key) {
  const ErrorScope scope;
  return X509_verify(certificate.x509.get(), key.pair.get()) == 1;
}

struct Pkcs12Contents {
  std::optional<Key> key;
  std::optional<Certificate> certificate;
  std::vector<Certificate> others;

  static constexpr auto fields() {
    using Self = Pkcs12Contents;
    return std::tuple{js::Field{"key", &Self::key}, js::Field{"certificate", &Self::certificate},
                      js::Field{"others", &Self::others}};
  }
};

Attempt<Pkcs12Contents> read_pkcs12(View der, View passphrase) {
  prefer_seeds();
  const unsigned char* next = octets(der);
  const Owned<PKCS12, PKCS12_free> bundle(d2i_PKCS12(nullptr, &next, std::ssize(der)));
  if (!bundle)
    return refuse("ERR_CRYPTO_OPERATION_FAILED", "Input is not a valid PKCS#12 structure");
  auto terminated = Secret::allocate(passphrase.size() + 1);
  if (!terminated) return Refusal(terminated.error());
  *std::ranges::copy(passphrase, terminated->span().begin()).out = std::byte{};
  EVP_PKEY* key = nullptr;
  X509* certificate = nullptr;
  STACK_OF(X509)* others = nullptr;
  const auto* text = reinterpret_cast<const char*>(terminated->data());
  if (PKCS12_parse(bundle.get(), text, &key, &certificate, &others) != 1) return openssl_error();
  ERR_clear_error();
  Pkcs12Contents contents;
  if (key != nullptr) contents.key = Key::adopt(key);
  if (certificate != nullptr) contents.certificate = Certificate::adopt(certificate);
  while (X509* other = sk_X509_shift(others)) contents.others.push_back(Certificate::adopt(other));
  sk_X509_free(others);
  return contents;
}

struct Spkac {
  Key key;
  std::string challenge;
  bool is_signed;

  static constexpr auto fields() {
    return std::tuple{js::Field{"key", &Spkac::key}, js::Field{"challenge", &Spkac::challenge},
                      js::Field{"isSigned", &Spkac::is_signed}};
  }
};

std::optional<Spkac> read_spkac(View base64) {
  const ErrorScope scope;
  if (base64.empty() || !std::in_range<int>(base64.size())) return std::nullopt;
  const Owned<NETSCAPE_SPKI, NETSCAPE_SPKI_free> request(NETSCAPE_SPKI_b64_decode(
      reinterpret_cast<const char*>(base64.data()), static_cast<int>(base64.size())));
  EVP_PKEY* pair = request ? NETSCAPE_SPKI_get_pubkey(request.get()) : nullptr;
  if (pair == nullptr) return std::nullopt;
  return Spkac{Key::adopt(pair), bytes_of(request->spkac->challenge),
               NETSCAPE_SPKI_verify(request.get(), pair) == 1};
}

}  // namespace

void add_certificates(js::Module& module) {
  module.function<&read_certificate>("readCertificate");
  module.function<&write_certificate>("writeCertificate");
  module.function<&describe_certificate>("describeCertificate");
  module.function<&certified_key>("certifiedKey");
  module.function<&match_name>("matchName");
  module.function<&is_issued_by>("isIssuedBy");
  module.function<&is_signed_by>("isSignedBy");
  module.function<&read_pkcs12>("readPkcs12");
  module.function<&read_spkac>("readSpkac");
}

}  // namespace gyre::crypto
