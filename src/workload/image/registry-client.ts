import type { Response } from 'undici';
import { z } from 'zod';
import { httpGet, isLoopback, Refusal, type RequestOptions } from '../../base/http.js';
import { storedLogin } from './docker-login.js';
import { exchangeIdentityToken } from './identity-token.js';
import { registryUrl, type Reference } from './reference.js';

const ACCEPT = [
  'application/vnd.oci.image.index.v1+json',
  'application/vnd.oci.image.manifest.v1+json',
  'application/vnd.docker.distribution.manifest.list.v2+json',
  'application/vnd.docker.distribution.manifest.v2+json',
  '*/*',
].join(', ');

const tokenSchema = z.object({ token: z.string().optional(), access_token: z.string().optional() });

type Read<T> = (response: Response) => Promise<T>;

/** Reads one repository through the OCI distribution API, logging in when challenged. */
export class RegistryClient {
  readonly #reference: Reference;
  readonly #origin: URL;
  readonly #options: RequestOptions;
  #authorization: string | undefined;

  constructor(reference: Reference, { signal, onProgress }: RequestOptions) {
    this.#reference = reference;
    this.#origin = registryUrl(reference.registry);
    this.#options = { signal, onProgress };
  }

  async get<T>(path: string, read: Read<T>): Promise<T> {
    const url = new URL(`/v2/${this.#reference.repository}/${path}`, this.#origin);
    try {
      return await this.#request(url, this.#authorization, read);
    } catch (error) {
      // Tokens last minutes, so any request of a long pull can be challenged.
      const challenge = this.#challengeIn(error);
      this.#authorization = challenge && (await this.#answer(challenge));
      if (!this.#authorization) throw error;
      return this.#request(url, this.#authorization, read);
    }
  }

  /** A host that the registry redirects to gets no login. */
  #challengeIn(error: unknown): string | undefined {
    if (!(error instanceof Refusal)) return undefined;
    const { status, url, headers } = error.response;
    if (status !== 401) return undefined;
    const challenge = headers.get('www-authenticate') ?? undefined;
    return new URL(url).origin === this.#origin.origin ? challenge : undefined;
  }

  async #answer(challenge: string): Promise<string | undefined> {
    const { basic, identityToken } = await storedLogin(this.#reference.registry);
    if (!/^bearer\s/i.test(challenge)) return basic;
    const field = (name: string): string | undefined =>
      new RegExp(`\\b${name}=(?:"([^"]*)"|([^,\\s]*))`, 'i').exec(challenge)?.slice(1).join('');
    const realm = new URL(field('realm') ?? '', this.#origin);
    if (realm.protocol !== 'https:' && !(isLoopback(realm) && isLoopback(this.#origin)))
      throw new Error(`it asks for a login at ${realm.origin}, which is not HTTPS`);
    const service = field('service');
    const scope = field('scope') ?? `repository:${this.#reference.repository}:pull`;
    const query = { ...(service && { service }), scope };
    const read: Read<z.infer<typeof tokenSchema>> = async (response) =>
      tokenSchema.parse(await response.json());
    const withQuery = new URL(realm);
    for (const [name, value] of Object.entries(query)) withQuery.searchParams.set(name, value);
    const reply = await (identityToken
      ? exchangeIdentityToken(realm, identityToken, query, this.#options.signal, read)
      : this.#request(withQuery, basic, read));
    return `Bearer ${reply.token ?? reply.access_token}`;
  }

  #request<T>(url: URL, authorization: string | undefined, read: Read<T>): Promise<T> {
    const headers = {
      accept: ACCEPT,
      'accept-encoding': 'identity',
      ...(authorization && { authorization }),
    };
    return httpGet(url.href, { ...this.#options, headers, direct: isLoopback(url) }, read);
  }
}
