// A certificate authority, and a certificate from it for each host.
// Run: npm install && loam init && loam apply

import * as loam from "./sdk/loam.js";
import { localFile } from "./sdk/local/file.js";
import { localSensitiveFile } from "./sdk/local/sensitive_file.js";
import { tlsCertRequest } from "./sdk/tls/cert_request.js";
import { tlsLocallySignedCert } from "./sdk/tls/locally_signed_cert.js";
import { tlsPrivateKey } from "./sdk/tls/private_key.js";
import { tlsSelfSignedCert } from "./sdk/tls/self_signed_cert.js";

const hoursInAYear = 365 * 24;
const hosts = loam.variable("hosts", loam.set(loam.string), {
  default: ["api.example.com", "www.example.com"],
});

const authorityKey = tlsPrivateKey("authority", { algorithm: "ECDSA", ecdsaCurve: "P256" });
const authority = tlsSelfSignedCert("authority", {
  privateKeyPem: authorityKey.privateKeyPem,
  isCaCertificate: true,
  validityPeriodHours: 10 * hoursInAYear,
  allowedUses: ["cert_signing"],
  subject: { commonName: "Example authority" },
});

const keys = loam.forEach(hosts, () => tlsPrivateKey("host", { algorithm: "ED25519" }));
const requests = loam.forEach(hosts, (host) =>
  tlsCertRequest("host", {
    privateKeyPem: keys.get(host).privateKeyPem,
    dnsNames: [host],
    subject: { commonName: host },
  }),
);
const certificates = loam.forEach(hosts, (host) =>
  tlsLocallySignedCert(
    "host",
    {
      certRequestPem: requests.get(host).certRequestPem,
      caPrivateKeyPem: authorityKey.privateKeyPem,
      caCertPem: authority.certPem,
      validityPeriodHours: hoursInAYear,
      allowedUses: ["server_auth"],
    },
    { createBeforeDestroy: true },
  ),
);

loam.forEach(hosts, (host) =>
  localFile("certificate", {
    filename: loam.text`out/${host}.pem`,
    content: certificates.get(host).certPem,
  }),
);
loam.forEach(hosts, (host) =>
  localSensitiveFile("key", {
    filename: loam.text`out/${host}.key`,
    content: keys.get(host).privateKeyPem,
  }),
);

loam.output(
  "expiry",
  certificates.map((_, certificate) => certificate.validityEndTime),
);
