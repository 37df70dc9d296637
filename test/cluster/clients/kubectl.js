export const kubectl = (...args) => ({ program: 'kubectl', args });

export const apply = (manifest, ...flags) => ({ ...kubectl('apply', ...flags, '--filename=-'), input: manifest });

/** Fails if there is a difference. It runs the system's diff. */
export const diff = (manifest, ...flags) => ({
  ...kubectl('diff', ...flags, '--filename=-'),
  input: manifest,
  env: { PATH: process.env.PATH },
});

export const replace = (manifest) => ({ ...kubectl('replace', '--filename=-'), input: manifest });

/** Gets a fresh copy of `object`, and replaces it with what `edit` makes of that. */
export async function editFreshCopy(shell, { kind, metadata }, edit) {
  const { output } = await shell.run(
    kubectl('get', `--namespace=${metadata.namespace}`, kind, metadata.name, '-o=json'),
  );
  await shell.run(replace(edit(JSON.parse(output))));
}
