import { isKubernetesComponent } from '../../audit/components.js';
import type { AuditEvent } from '../../audit/event.js';
import type { Episode } from '../../history/episode.js';
import { isLoop } from '../../history/followed.js';
import type { Log } from '../../history/log.js';
import type { Rule, Suspicion, Writes } from './rule.js';

/** The rest follows from the episode, and `writes` are all of its refusals unless given. */
export type OfEpisode<Facts> = Omit<Suspicion<Facts>, 'history' | 'writes' | 'creating' | 'restsOn'> & {
  writes?: AuditEvent[];
  creating?: boolean;
  restsOn?: Suspicion['restsOn'];
};

type Judge<Facts> = (episode: Episode, log: Log) => OfEpisode<Facts> | undefined;

function suspicionOf<Facts>(episode: Episode, log: Log, judge: Judge<Facts>): Suspicion<Facts> | undefined {
  // Of Kubernetes' own components, only a loop that never lands is reported.
  const component = isKubernetesComponent(episode.client);
  const said = component && !isLoop(episode.streak) ? undefined : judge(episode, log);
  if (!said) return undefined;
  const { history, last } = episode;
  const writes = (said.writes ?? (component ? episode.streak : episode.refusals)) as Writes;
  if (component && (said.outcome !== 'lost' || !isLoop(writes))) return undefined;
  // A loop that ended sooner may have ended because the write was no longer wanted.
  const unwanted = component && last.start - writes[0].start < log.window;
  // Written out, with lists of their exact size, since a log can give tens of thousands of these.
  return {
    history,
    writes,
    note: said.note,
    confidence: unwanted ? 'possible' : said.confidence,
    outcome: said.outcome,
    creating:
      said.creating || episode.creating || (last.apply && history.presenceAt(last) === 'unknown' ? undefined : false),
    restsOn: { silenceAfter: episode.lastStep, ...said.restsOn },
    winner: said.winner,
    proof: said.proof?.slice(),
    related: said.related?.slice(),
    facts: said.facts,
  };
}

/** A rule whose `find` calls `judge` on each episode of refusals with a cause in its `needs`. */
export function onRefusal<const ID extends string, Facts>(
  rule: Omit<Rule<ID, Facts>, 'find'> & { judge: Judge<Facts> },
): Rule<ID> {
  return {
    ...rule,
    *find(log) {
      for (const episode of log.episodes) {
        const suspicion =
          rule.needs.failures?.[episode.cause] && !log.excuses(episode) && suspicionOf(episode, log, rule.judge);
        if (suspicion) yield suspicion;
      }
    },
  };
}
