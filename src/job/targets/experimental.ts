export const EXPERIMENTAL = 'Experimental: it has run only against stand-ins.';
export const EXPERIMENTAL_PROVIDERS = ['gce', 'ec2', 'kind'];
