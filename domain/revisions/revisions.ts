/** A Workload's revisions. Its status, which users cannot write, says which objects are genuine (G6). */
import { Option, Schema } from "effect"
import { Label } from "../api/keys.ts"
import { type ControllerRevision, type History, RevisionData } from "../api/revision.ts"
import { type Workload, Workloads } from "../api/workload.ts"
import type { WorkloadDeployment } from "../api/workload_deployment.ts"
import { canonicalJson } from "../canonical_json.ts"
import { type Draft, type NamespacedKey, ownedBy } from "../kube/meta.ts"
import { manifestsDigest } from "../manifests/manifest.ts"
import { labelValue, revisionName, stableDigest } from "../names.ts"
import { differsByPlace } from "../overrides/edits.ts"
import { revisionOf } from "../placement/deployment.ts"
import { recordsOf, sourcesOf } from "../sources/records.ts"
import { type Reference, referencesOf, type SourceName, tokenOf } from "../sources/references.ts"
import type { SourceLookup } from "../sources/resolution.ts"
import { sameContent } from "./content.ts"

const DEFAULT_HISTORY_LIMIT = 10

export type RevisionEntry = NonNullable<History["revisions"]>[number]
export type SnapshotEntry = NonNullable<History["snapshots"]>[number]

export interface Revision extends RevisionEntry {
  readonly data: RevisionData
}

export const revisionDigest = (data: RevisionData): string =>
  stableDigest({
    ...data,
    manifests: manifestsDigest(data.manifests),
    // In a patch an empty value counts.
    overrides: data.overrides?.length ? canonicalJson(data.overrides) : undefined,
  })

const decodeData = Schema.decodeUnknownOption(RevisionData, { disableChecks: true })
const opened = new WeakMap<ControllerRevision, Pick<Revision, "data" | "digest"> | undefined>()

export function contentOf(object: ControllerRevision): Pick<Revision, "data" | "digest"> | undefined {
  if (!opened.has(object)) {
    const data = Option.getOrUndefined(decodeData(object.data))
    opened.set(object, data && { data, digest: revisionDigest(data) })
  }
  return opened.get(object)
}

/** The revision in an object, if its data is what the entry vouches for. */
export function verified(entry: RevisionEntry, object: ControllerRevision | undefined): Revision | undefined {
  const content = object && contentOf(object)
  return content?.digest === entry.digest ? { ...entry, data: content.data } : undefined
}

/** Oldest first. One that was deleted or replaced is left out. */
export const revisionsOf = (
  { metadata: { namespace }, status }: Workload,
  objects: { get(key: NamespacedKey): ControllerRevision | undefined },
): ReadonlyArray<Revision> =>
  status?.history?.revisions?.flatMap((entry) => verified(entry, objects.get({ namespace, name: entry.name })) ?? []) ??
  []

export const newRevision = ({ metadata }: Workload, number: number, data: RevisionData): Revision => ({
  number,
  name: revisionName(metadata, number),
  digest: revisionDigest(data),
  data,
})

export const revisionDraft = (
  workload: Workload,
  { name, number, data }: Revision,
): Draft & Pick<ControllerRevision, "revision" | "data"> => ({
  metadata: {
    namespace: workload.metadata.namespace,
    name,
    labels: { [Label.workloadUid]: workload.metadata.uid, [Label.workloadName]: labelValue(workload.metadata.name) },
    ownerReferences: [ownedBy(Workloads, workload)],
  },
  revision: number,
  data,
})

/** Whether two revisions are equal in every place that both have data for. */
export function onlyAddsPlaces(was: RevisionData, is: RevisionData): boolean {
  const valuesOf = ({ snapshots, watched = [] }: RevisionData) =>
    new Map([
      ...snapshots.map(({ kind, source, name }) => [`snapshot ${kind}/${source}`, name] as const),
      ...watched.map((source) => [`watched ${tokenOf(source)}`, source.edited && source.digest] as const),
    ])
  const before = valuesOf(was)
  return (
    differsByPlace(is) &&
    sameContent(was, is) &&
    [...valuesOf(is)].every(([key, value]) => !before.has(key) || before.get(key) === value)
  )
}

/** The revision that the spec calls for. */
export const targetNumber = ({ spec }: Workload, history: Pick<History, "lastRevision"> | undefined): number =>
  spec.pinnedRevision ?? history?.lastRevision ?? 0

export function pinProblem(pin: number, revisions: ReadonlyArray<RevisionEntry>): History["problem"] {
  if (revisions.some(({ number }) => number === pin)) return undefined
  const known = revisions.map(({ number }) => number).join(", ") || "none"
  return {
    reason: "RevisionNotFound",
    message: `Revision ${pin} is not in the history, which has: ${known}`,
    blocking: true,
  }
}

/** The UID that the Workload vouches for, if the source is one of its snapshots. */
export const snapshotUid = (workload: Workload | undefined, source: SourceName): string | undefined =>
  workload?.status?.history?.snapshots?.find(({ kind, name }) => name === source.name && kind === source.kind)?.uid

/** Marks a reference to one of the Workload's snapshots. Another object that has taken its name counts as absent. */
export function vouchedFor(
  workload: Workload | undefined,
  [reference, lookup]: readonly [Reference, SourceLookup],
): [Reference, SourceLookup] {
  const uid = snapshotUid(workload, reference)
  if (uid === undefined) return [reference, lookup]
  return [{ ...reference, snapshot: true }, typeof lookup === "string" || lookup.uid === uid ? lookup : "NotFound"]
}

/** What is kept. Deployments' records cover every template that a cell, even one that is offline, may be running. */
export function prune(input: {
  readonly workload: Workload
  readonly lastRevision: number
  readonly revisions: ReadonlyArray<Revision>
  readonly snapshots: ReadonlyArray<SnapshotEntry>
  readonly deployments: ReadonlyArray<WorkloadDeployment>
}): Pick<typeof input, "revisions" | "snapshots"> {
  const { workload, lastRevision, deployments } = input
  const rollout = workload.status?.rollout
  const limit = workload.spec.revisionHistoryLimit ?? DEFAULT_HISTORY_LIMIT
  const needed = new Set([
    lastRevision,
    workload.spec.pinnedRevision,
    rollout?.revision,
    rollout?.passedRevision,
    // The workload controller may be handing out the previous target at this moment.
    workload.status?.pinnedRevision,
    ...deployments.flatMap((d) => [revisionOf(d), ...recordsOf(d).map(({ revision }) => revision)]),
  ])
  const caughtUp = rollout?.revision === targetNumber(workload, input)
  const earlier = input.revisions.filter(({ number }) => number !== lastRevision)
  const recent = new Set(earlier.slice(Math.max(earlier.length - limit, 0)))
  const revisions = input.revisions.filter(
    (revision) =>
      recent.has(revision) || needed.has(revision.number) || (!caughtUp && revision.number > (rollout?.revision ?? 0)),
  )
  if (input.snapshots.length === 0) return { revisions, snapshots: [] }
  const named = new Set([
    ...revisions.flatMap(({ data }) => data.snapshots.map(tokenOf)),
    ...deployments.flatMap((d) => [...sourcesOf(d), ...referencesOf(d.spec.template.spec)].map(tokenOf)),
  ])
  const snapshots = new Map(input.snapshots.map((snapshot) => [tokenOf(snapshot), snapshot]))
  return { revisions, snapshots: [...snapshots].flatMap(([token, snapshot]) => (named.has(token) ? [snapshot] : [])) }
}
