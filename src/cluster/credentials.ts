import { KeyObject, randomBytes, webcrypto } from 'node:crypto';
import {
  ExtendedKeyUsage,
  ExtendedKeyUsageExtension,
  BasicConstraintsExtension,
  KeyUsageFlags,
  KeyUsagesExtension,
  SubjectAlternativeNameExtension,
  X509CertificateGenerator,
  type Extension,
} from '@peculiar/x509';
import { NODE_ADDRESS, NODE_NAME } from './layout.js';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const DAY_MS = 86_400_000;

export interface Identity {
  subject: string;
  keys: webcrypto.CryptoKeyPair;
  certificatePem: string;
  keyPem: string;
}

export type Credentials = Record<'ca' | 'etcd-ca' | 'etcd' | 'server' | 'admin', Identity>;

/** Made anew for each run. etcd has its own authority, so that the admin's certificate does not open it. */
export async function createCredentials(): Promise<Credentials> {
  const authority = [
    new BasicConstraintsExtension(true, 0, true),
    new KeyUsagesExtension(KeyUsageFlags.keyCertSign, true),
  ];
  const names = new SubjectAlternativeNameExtension([
    { type: 'ip', value: '127.0.0.1' },
    { type: 'ip', value: NODE_ADDRESS },
    { type: 'dns', value: NODE_NAME },
  ]);
  const usage = (...usages: ExtendedKeyUsage[]): Extension => new ExtendedKeyUsageExtension(usages);
  const { serverAuth, clientAuth } = ExtendedKeyUsage;
  const ca = await createIdentity('CN=nodebench-ca', authority);
  const etcdCa = await createIdentity('CN=nodebench-etcd-ca', authority);
  return {
    ca,
    'etcd-ca': etcdCa,
    etcd: await createIdentity('CN=etcd', [names, usage(serverAuth, clientAuth)], etcdCa),
    server: await createIdentity('CN=nodebench-server', [names, usage(serverAuth)], ca),
    admin: await createIdentity('CN=nodebench-admin, O=system:masters', [usage(clientAuth)], ca),
  };
}

export function createClient(userName: string, { ca }: Credentials): Promise<Identity> {
  return createIdentity(`CN=${userName}`, [new ExtendedKeyUsageExtension([ExtendedKeyUsage.clientAuth])], ca);
}

export function kubeconfigFor({ ca, admin }: Credentials, port: number, client = admin): string {
  const base64 = (pem: string): string => Buffer.from(pem).toString('base64');
  const cluster = {
    server: `https://127.0.0.1:${port}`,
    'certificate-authority-data': base64(ca.certificatePem),
  };
  const user = {
    'client-certificate-data': base64(client.certificatePem),
    'client-key-data': base64(client.keyPem),
  };
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: NODE_NAME, cluster }],
    users: [{ name: NODE_NAME, user }],
    contexts: [{ name: NODE_NAME, context: { cluster: NODE_NAME, user: NODE_NAME } }],
    'current-context': NODE_NAME,
  });
}

async function createIdentity(
  subject: string,
  extensions: Extension[],
  issuer?: Identity,
): Promise<Identity> {
  const keys = await webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
  const certificate = await X509CertificateGenerator.create({
    serialNumber: `01${randomBytes(15).toString('hex')}`,
    subject,
    issuer: issuer?.subject ?? subject,
    // A remote host's clock may be behind ours.
    notBefore: new Date(Date.now() - 2 * DAY_MS),
    notAfter: new Date(Date.now() + 90 * DAY_MS),
    signingAlgorithm: ALGORITHM,
    publicKey: keys.publicKey,
    signingKey: (issuer?.keys ?? keys).privateKey,
    extensions,
  });
  const keyPem = KeyObject.from(keys.privateKey).export({ type: 'sec1', format: 'pem' }).toString();
  return { subject, keys, certificatePem: `${certificate.toString('pem')}\n`, keyPem };
}
