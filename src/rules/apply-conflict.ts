import type { AuditEvent } from '../audit/event.js';
import { programOf } from '../audit/programs.js';
import { isPoint } from '../history/order.js';
import { listed } from '../text/counts.js';
import { onRefusal } from './shared/on-refusal.js';
import { fromSilence } from './shared/wording.js';

export const applyConflict = onRefusal({
  id: 'apply-conflict',
  title: 'Server-side apply was refused over field ownership',
  fix: "Leave the other manager's fields out of the applied object, or send the values that they have. Force overwrites every field in conflict, so use it only once that manager's owner has agreed.",
  advice: {
    kubectl: 'With kubectl, see what would be overwritten first: "kubectl diff --server-side --force-conflicts".',
    helm: 'With Helm 4, put the live values in the chart. Once agreed, --force-conflicts takes the fields of all its objects.',
    'client-go':
      'This client is client-go: once agreed, pass client.ForceOwnership, on an object that has only the fields that it owns.',
    fabric8: 'This client is fabric8: once agreed, call forceConflicts() before serverSideApply().',
    python:
      'This client is Python: once agreed, pass force=True to the patch, or in Ansible force_conflicts under server_side_apply.',
    terraform: 'With kubernetes_manifest, once agreed, set force_conflicts in its field_manager block for one apply.',
    pulumi: 'With Pulumi, once agreed, set the annotation pulumi.com/patchForce for one update.',
  },
  contended: 'object',
  needs: { failures: { 'field-manager': { screen: 'not-landed' }, 'stale-version': { screen: 'unexplained-patch' } } },
  judge(episode) {
    const { last, failure } = episode;
    const unexplained = episode.cause === 'stale-version' && !failure.messageLogged && last.apply;
    if ((episode.cause !== 'field-manager' && !unexplained) || episode.landing) return undefined;
    // It may have been put right from a new pod, or with a newer kubectl.
    const program = programOf(episode.client);
    const isRedone = ({ apply, client }: AuditEvent) =>
      apply || (isPoint(last) && program !== undefined && programOf(client) === program);
    const redone = episode.history.patchesByUserAfter(last).filter((patch) => patch !== episode.rollback?.write);
    if (redone.some(isRedone)) return undefined;
    const conflicts = failure.conflicts ?? [];
    const managers = listed([...new Set(conflicts.map(({ manager }) => `"${manager}"`))]) || 'another manager';
    return {
      confidence: unexplained ? 'possible' : fromSilence(episode),
      outcome: 'lost',
      restsOn: unexplained ? {} : { loop: true },
      note: conflicts.length > 0 ? `the fields belong to manager ${managers}` : 'the apply is refused',
      facts: { conflicts, managers, unexplained },
    };
  },
  explain({ conflicts, managers, unexplained }, { who, times, showManagers }) {
    const fields = listed([...new Set(conflicts.map(({ field }) => field))], 5) || 'some of its fields';
    return {
      because: `apply refused; fields belong to ${managers}`,
      explanation:
        `${who} got 409 Conflict${times} from server-side apply: ${fields} ${conflicts.length === 1 ? 'belongs' : 'belong'} to ${managers}. ` +
        'None of the apply took effect, and this user did not force or correct it afterwards. A plain retry cannot help.',
      cause: `Two field managers want different values for ${fields}.`,
      caveats: [unexplained && 'The server logged no message, so the Conflict may have another cause.'],
      now: {
        text: 'See who owns each field and what they set, before you apply again:',
        command: showManagers,
      },
    };
  },
});
