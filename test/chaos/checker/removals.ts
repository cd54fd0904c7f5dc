/** G7: nothing in use is removed, unless its source was revoked. */
import { isCopyChange } from "./copies.ts"
import { type Change, PROJECT, projectOf } from "./history.ts"
import { citiesOf, isGated, isSnapshot, sameContent, usesOf } from "./objects.ts"
import { beginsDeletion, type Evidence, type Rule } from "./rule.ts"
import { isSpoiled, signedAt } from "./signature.ts"
import { savedAt } from "./starts.ts"

/** The states of the very object that a copy was made from: a source that is recreated is another. */
function originOf(change: Change, { history }: Evidence) {
  const copy = history
    .versions(change, change.kind, change.name)
    .findLast(({ object, from }) => from < change.revision && !isSpoiled(object))?.object
  const sources = history.versions(projectOf(change), change.kind, change.name)
  const uid: string = sources.findLast(({ object }) => copy && sameContent(object, copy))?.object.metadata.uid
  return { uid, versions: sources.filter(({ object }) => object.metadata.uid === uid) }
}

export const copyStaysWhileUsed: Rule = {
  name: "copies removed",
  guarantee: "G7",
  applies: (change) => isCopyChange(change) && beginsDeletion(change),
  problems(change, evidence) {
    const { history, deletions, graceSeconds } = evidence
    if (deletions.has(change.before.metadata.uid)) return []
    const origin = originOf(change, evidence)
    const revokedAt = isSnapshot(change.name) ? undefined : deletions.get(origin.uid)
    // From before the deletion until after the removal, so never too short.
    const waited = (change.seenAt - (revokedAt ?? Infinity)) / 1000
    const users = [
      ...history.objects(change, "Pod", change.revision),
      ...history.objects(change, "Instance", change.revision).filter((instance) => !isGated(instance)),
    ]
    const harmed = users.filter((user) =>
      usesOf(user).some(({ kind, name, optional }) => {
        if (kind !== change.kind || name !== change.name) return false
        if (!optional) return waited < graceSeconds
        // An optional source that came after the template may not have been taken up yet.
        const predates = (origin.versions[0]?.from ?? 0) < (savedAt(history, change, user) ?? 0)
        return waited < 0 && (predates || isSnapshot(name))
      }),
    )
    if (harmed.length === 0) return []
    const when = waited < 0 ? "" : ` only ${waited} s after its source,`
    return [`was removed${when} while in use by ${harmed.map((u) => `${u.kind} ${u.metadata.name}`).join(", ")}`]
  },
}

export const deploymentStaysWhilePlaced: Rule = {
  name: "deployments removed",
  guarantee: "G7",
  applies: (change) => change.cluster !== PROJECT && change.kind === "WorkloadDeployment" && beginsDeletion(change),
  problems(change, { history, deletions }) {
    const { name, uid } = change.before.spec.workloadRef
    if ((deletions.get(uid) ?? Infinity) <= change.seenAt) return []
    const placed = history
      .versions(projectOf(change), "Workload", name)
      .filter(({ object }) => object.metadata.uid === uid && signedAt(object) <= change.seenAt)
      .map(({ object }) => citiesOf(object).includes(change.cluster))
    const left = placed.lastIndexOf(false) > placed.indexOf(true)
    return left ? [] : ["was removed, though its Workload was neither deleted nor moved"]
  },
}
