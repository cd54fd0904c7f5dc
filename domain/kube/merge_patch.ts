import { Predicate } from "effect"
import { sameJson } from "../canonical_json.ts"

/** A JSON merge patch (RFC 7386). */
export type MergePatch = Readonly<Record<string, unknown>>

const own = (object: object, key: string): unknown => Object.getOwnPropertyDescriptor(object, key)?.value

/** The patch that turns `before` into `after`, or undefined if they are equal. It leaves fields that neither has. */
export function diff(before: object, after: object): MergePatch | undefined {
  if (sameJson(before, after)) return undefined
  const changes: Array<[string, unknown]> = []
  for (const key of new Set([...Object.keys(before), ...Object.keys(after)])) {
    const was = own(before, key)
    const is = own(after, key)
    if (sameJson(was, is)) continue
    if (is === undefined) changes.push([key, null])
    else changes.push([key, Predicate.isObject(was) && Predicate.isObject(is) ? diff(was, is) : is])
  }
  return Object.fromEntries(changes)
}
