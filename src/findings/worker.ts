/** A worker thread: it helps to index the files, and then to tell which batches of bodies hold anything. */
import { distinct } from '../history/distinct.js';
import { Log } from '../history/log.js';
import { missedReadsOf } from '../history/missed-reads.js';
import { serve } from '../index/threads/serve.js';
import { firesIn } from './find.js';

serve((events, of, window) => {
  const log = new Log(distinct(events), window);
  return firesIn(of, log) || log.histories.some((history) => missedReadsOf(history).length > 0);
});
