import { spawnSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { fileOf, folderOf, kubemortem } from './support/logs.js';

const cwd = folderOf({ 'tiny log': '', 'base.json': '' });

/** Each prints what its shell offers at the end of the line in $2, with the script in $1 loaded. */
const DRIVERS = {
  bash: [
    '-c',
    `source "$1"; read -ra COMP_WORDS <<< "$2"; [[ $2 == *' ' ]] && COMP_WORDS+=('')
    COMP_CWORD=$((\${#COMP_WORDS[@]} - 1))
    _kubemortem kubemortem "\${COMP_WORDS[COMP_CWORD]}" "\${COMP_WORDS[COMP_CWORD-1]}"
    printf '%s\\n' "\${COMPREPLY[@]}"`,
    'bash',
  ],
  fish: ['--no-config', '-c', 'source $argv[1]; complete -C $argv[2] | string replace -r "\\t.*" ""'],
  // zsh completes only on a terminal. A wrapper around compadd notes each match.
  zsh: [
    '-fc',
    `zmodload zsh/zpty; zpty shell zsh -fi
    zpty -w shell "autoload -U compinit; compinit -u -D; source $1
      compadd() { [[ \\$* == *-[OAD]\\ * ]] || { local -a all; builtin compadd -O all \\"\\$@\\"; print -rl -- \\$all >> $1.out }; builtin compadd \\"\\$@\\" }
      tab() { _main_complete; print FIN''ISHED }; zle -C tab complete-word tab; bindkey '^I' tab; : > $1.out"
    zpty -wn shell "$2"$'\\t'; zpty -r shell seen '*FINISHED*'; zpty -d shell; cat $1.out`,
    'zsh',
  ],
};

describe.each(Object.keys(DRIVERS))('%s', (shell) => {
  const script = fileOf(kubemortem(['completion', shell]).stdout);
  const installed = spawnSync(shell, ['--version']).status === 0;

  test.runIf(installed).each([
    ['ti', 'timeline', 'tiny log'],
    ['--base', '--baseline'],
    ['--baseline b', 'base.json'],
    ['-o j', 'json', 'junit'],
    ['audit.log --rule port-m', 'port-misread-as-exists'],
    ['timeline -o j', 'json'],
    ['timeline --aud', '--audit-id'],
    ['timeline ti', 'tiny log'],
    ['explain stale-r', 'stale-retry'],
    ['explain update', 'update-abandoned'],
  ])('completes %s', (line, ...offers) => {
    const { stdout } = spawnSync(shell, [...DRIVERS[shell], script, `kubemortem ${line}`], {
      cwd,
      encoding: 'utf8',
      timeout: 30_000,
    });
    const typed = line.split(' ').at(-1);
    const offered = stdout
      .replaceAll('\\', '')
      .split('\n')
      .filter((offer) => offer.startsWith(typed));
    expect([...new Set(offered)].sort()).toEqual(offers);
  });
});
