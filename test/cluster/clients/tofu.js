import { mkdtempSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** An OpenTofu module with a state of its own, whose `resources` and `data` sources are keyed by type and name. */
export async function tofuModule(scene, shell, resources, data) {
  const folder = mkdtempSync(scene.workspace.path('module-'));
  // conda-forge installs providers in a mirror beside bin/, under the host that they are published on.
  const mirror = join(dirname(scene.binaries.tofu), '../plugins');
  const source = `${readdirSync(mirror)[0]}/hashicorp/kubernetes`;
  const config = join(folder, 'tofurc');
  // With no `direct` block, OpenTofu asks no registry.
  writeFileSync(config, `provider_installation { filesystem_mirror { path = ${JSON.stringify(mirror)} } }`);
  const main = { terraform: { required_providers: { kubernetes: { source } } }, resource: resources, data };
  writeFileSync(join(folder, 'main.tf.json'), JSON.stringify(main));

  const tofu = (command, ...args) => ({
    program: 'tofu',
    args: [`-chdir=${folder}`, command, '-no-color', '-input=false', ...args],
    env: { TF_CLI_CONFIG_FILE: config },
  });
  await shell.run(tofu('init'));
  return { tofu, apply: tofu('apply', '-auto-approve') };
}
