/** Every wait, interval and deadline of a running manager. */
import { Context, Duration, Layer } from "effect"

const { hours, millis, minutes, seconds } = Duration

const DEFAULTS = {
  // Controllers
  /** Every key is reconciled again this often, and up to a tenth later, so that a missed wake-up heals. */
  resync: hours(1),
  /** A look at what no watch tells of: a Pod or Service of someone else's. */
  recheckUnwatched: seconds(10),
  /** A look at the manager's own permissions. */
  recheckAccess: seconds(15),
  /** A Pod or a revision that was refused is tried again, since a policy may be lifted. */
  retryRefused: seconds(15),
  /** A change that a server took and did not keep is not sent again for this long. */
  retryUnheeded: minutes(5),
  /** A copy is restored only a few times within this, so that no fight with another writer goes on at full speed. */
  restoreWindow: seconds(10),
  /** An object that a cell refuses is tried again after this, and then twice as long each time, up to `retryRefused`. */
  firstRetryRefused: millis(250),
  /** How often, and for how long, a new role binding is tried until the authorizer knows of it. */
  bindingPoll: millis(10),
  bindingPatience: seconds(5),
  /** Between the steps in which a deleted tenant's objects are removed. */
  removalPoll: seconds(1),
  /** How long a cell may take over a deleted tenant's namespace before that is reported as unknown. */
  removalPatience: minutes(1),
  /** How long the access API may take to find a Pod on its cell, and the cell to begin a stream. */
  accessLookup: seconds(10),
  accessStream: seconds(30),
  /** How often the APIService is looked at, how long it may fail before it is withdrawn, and when it is tried again. */
  accessCheck: seconds(1),
  accessPatience: seconds(60),
  accessRetry: minutes(10),
  /** How long it is then absent, for every API server to notice. */
  accessAbsence: seconds(2),
  /** How long past its grace period a Pod may take to go before that counts as a fault. */
  terminationSlack: seconds(30),
  /** A node that rejects every Pod must not be sent one as fast as it can. */
  shortestPodLife: seconds(10),
  /** The least that a Pod may take to be ready before its Events are asked why. */
  slowStart: seconds(20),
  /** A startup probe's failures are told after this, however many more the probe allows. */
  slowestStartup: minutes(2),
  /** A container that has restarted counts as crashing for at least the first, and after one restart at most the second. */
  steadyRun: seconds(30),
  steadyRunAfterOne: minutes(1),
  /** A run that lasted this long was no part of a crash loop. The kubelet resets its back-off after the same time. */
  longRun: minutes(10),
  /** How long new words for a Pod's trouble must last to be written, once they have changed a few times. */
  rewordAfter: minutes(10),
  /** How long one cell may hold up a SourceReport on the others (G9), and when it is asked again. */
  sourceReportPatience: seconds(1),
  sourceReportRetry: seconds(5),

  // The work queue's backoff. After a conflict the store has fetched the newer object, so there is little to wait for.
  firstRetry: millis(50),
  firstRetryAfterConflict: millis(2),
  longestRetry: seconds(10),

  // Status writes: how long a state of each urgency must last to be written.
  passingStatus: seconds(1),
  trailingStatus: seconds(5),
  relayedStatus: seconds(10),
  /** However long the tenant's backlog is. */
  longestStatusDelay: seconds(30),
  /** A backlog that has not moved for this long is stuck, and status writes would not be in its way. */
  stuckBacklog: seconds(2),
  statusTick: millis(100),
  /** Each report through a relay costs it three more writes, so close ones share one. Larger ones wait longer. */
  relayedReportInterval: millis(500),
  relayedReportIntervalPerInstance: millis(5),

  // Requests
  requestDeadline: seconds(15),
  listDeadline: minutes(1),
  /** An API server gives up on a request by then, so one with no answer can no longer land. */
  requestLife: minutes(1),
  longestRetryAfter: minutes(5),
  keepAlive: seconds(30),
  /** Credentials are read again at this age, and after a 401 once they are no longer fresh. */
  credentialsLife: minutes(1),
  credentialsFresh: seconds(1),
  /** Long enough for a plugin that has a person log in through a browser. */
  credentialsDeadline: minutes(2),
  /** Values are cached just long enough for one read to serve every destination (G10). */
  sourceValuesLife: seconds(10),
  /** For a Workload's new deployments, which come moments apart, to share one read of their sources. */
  sharedLookUpLife: seconds(1),

  // Watches are short, since a silent stall is noticed when the server fails to end one on time.
  shortestWatch: seconds(20),
  longestWatch: seconds(30),
  watchSlack: seconds(5),
  firstRelist: millis(200),
  longestRelist: seconds(5),
  /** For a cell that holds more than the manager keeps of one. */
  relistOverfull: minutes(1),
  /** An ordinary relist must not take a manager out of service. */
  unreadyAfter: seconds(15),

  // A cell's health
  heartbeat: seconds(10),
  heartbeatValid: seconds(30),
  /** Long enough for an API server to restart without every Workload being told. */
  outageGrace: seconds(15),
  probeHealthy: seconds(5),
  /** While there is no answer this doubles, up to `longestProbe`. Both count from the start of the last probe. */
  probeUnhealthy: seconds(1),
  longestProbe: seconds(7),
  probeDeadline: seconds(10),
  /** For a cell whose kubeconfig could not be used. */
  reconnect: seconds(15),

  // A hub
  /** How long the hub, and then a cell behind it, may take before silence counts as a fault. */
  hubPatience: seconds(20),
  relayedCellPatience: seconds(50),
  /** A hub's Events are too many to watch. They are read only while something is late, and about this often. */
  hubEvents: seconds(30),

  // Leases
  leaderLease: seconds(15),
  /** Shorter than the Lease, so that a leader has stopped before another can start. */
  leaderRenewDeadline: seconds(10),
  /** Between renewals, and after a heartbeat that failed. */
  leaseRetry: seconds(2),
  leaseStandby: seconds(1),
  /** So that one request that hangs leaves time for another. */
  leaseAttempt: seconds(5),

  // Servers
  /** Below `timeoutSeconds` in deploy/webhook.yaml, so that the user gets this answer and not a bare timeout. */
  accessReviewDeadline: seconds(12),
  /** For a webhook's caller to shake hands, and to send a body. */
  webhookSend: seconds(5),
  /** Longer than the 90 s for which an API server keeps an idle connection, so that it never sends on a closing one. */
  webhookIdle: minutes(2),
  rereadCertificateFiles: seconds(1),
  rereadCertificateSecret: seconds(10),
  /** How long an answer on a scraper's token is kept, so that a scrape does not cost the API server two requests. */
  scraperAllowed: minutes(1),
  scraperRefused: seconds(5),
  /** For a scraper to shake hands and send its headers, and to send all of its request. */
  scrapeHeaders: seconds(10),
  scrapeRequest: seconds(30),
  /** A scrape does not wait on an API server for longer than this. */
  scrapeSample: seconds(2),
}

export type Timings = Readonly<typeof DEFAULTS>

export const DEFAULT_TIMINGS: Timings = DEFAULTS

/** A test shortens some with `timingsLayer`, and the sandbox through `CELLGATE_TIMINGS`. */
export const Timings = Context.Reference<Timings>("cellgate/Timings", { defaultValue: () => DEFAULTS })

export const timingsLayer = (changed: Partial<Timings>): Layer.Layer<never> =>
  Layer.succeed(Timings, { ...DEFAULTS, ...changed })

/** Kubernetes takes no fraction of a second. */
export const wholeSeconds = (duration: Duration.Duration): number => Math.ceil(Duration.toSeconds(duration))

/** As in messages: `15 s`. */
export const inSeconds = (duration: Duration.Duration): string => `${Duration.toSeconds(duration)} s`
