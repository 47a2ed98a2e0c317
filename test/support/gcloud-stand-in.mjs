// Stands in for gcloud: gcloud-stand-in.mjs STATE_FILE ARGUMENT... Errors are in the real CLI's words.
import { readFileSync, writeFileSync } from 'node:fs';

const [stateFile, ...args] = process.argv.slice(2);
const state = JSON.parse(readFileSync(stateFile, 'utf8'));
const [, group, verb, name] = args;
const flag = (key) => args.find((word) => word.startsWith(`--${key}=`))?.slice(key.length + 3);

function refuse(message) {
  throw new Error(`WARNING: an aside\nERROR: (gcloud.compute.${group}.${verb}) ${message}`);
}

function answer() {
  if (args[0] === 'config') return state.config;
  if (state.refusals[verb]) refuse(state.refusals[verb]);
  if (group === 'machine-types') return state.machineType;
  if (verb === 'list') return Object.values(state.vms);
  if (verb === 'create') {
    writeFileSync(state.authorizedKeysFile, /ssh-keys=nodebench:([^,]+)/.exec(flag('metadata'))[1]);
    state.bootScript = readFileSync(flag('metadata-from-file').replace('startup-script=', ''), 'utf8');
    state.vms[name] = {
      name,
      labels: Object.fromEntries([flag('labels').split('=')]),
      networkInterfaces: [{ accessConfigs: [{ natIP: '127.0.0.1' }] }],
    };
    return [state.vms[name]];
  }
  const vm = state.vms[name];
  if (!vm)
    refuse(`Could not fetch resource:\n - The resource 'projects/p/zones/z/instances/${name}' was not found`);
  if (verb === 'get-guest-attributes') {
    const [key, value] = state.hostKey.split(' ');
    return [{ namespace: 'hostkeys', key, value }];
  }
  if (verb === 'delete') delete state.vms[name];
  return vm;
}

try {
  console.log(JSON.stringify(answer()));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
writeFileSync(stateFile, JSON.stringify({ ...state, calls: [...state.calls, args] }));
