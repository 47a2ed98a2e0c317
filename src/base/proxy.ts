import { BlockList, isIP } from 'node:net';
import { isLoopback, parseHttpUrl } from './http.js';

/** The proxy for an https:// address, by the rules of Go's programs, and so of kubectl and docker. */
export function proxyFor(url: URL): string | undefined {
  const { HTTPS_PROXY, https_proxy, NO_PROXY, no_proxy } = process.env;
  const proxy = (HTTPS_PROXY || https_proxy)?.trim();
  const exceptions = (NO_PROXY || no_proxy || '').toLowerCase().split(/[\s,]+/);
  if (!proxy || isLoopback(url) || exceptions.some((entry) => covers(entry, url))) return undefined;
  if (proxy.startsWith('socks')) return proxy;
  return parseHttpUrl(proxy.includes('://') ? proxy : `http://${proxy}`, 'HTTPS_PROXY').href;
}

/** An entry is `*`, a range like `10.0.0.0/8`, or an address or domain with an optional port. */
function covers(entry: string, { hostname, port }: URL): boolean {
  const address = hostname.replace(/^\[|\]$/g, '');
  const [network = '', bits] = entry.split('/');
  const version = isIP(network);
  if (version !== 0) {
    const [family, size] = version === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
    if (!/^\d+$/.test(bits ?? '0') || Number(bits) > size) return false;
    const range = new BlockList();
    range.addSubnet(network, Number(bits ?? size), family);
    return range.check(address, family);
  }
  const name = entry.replace(new RegExp(`:${port || 443}$`), '').replace(/^\*\./, '.');
  if (name === '*' || name === hostname) return true;
  return name !== '' && hostname.endsWith(name.startsWith('.') ? name : `.${name}`);
}
