(* The clock that a scene can put forward. clock_stubs.c explains each of these. *)

external work_for : int -> unit = "work_for" [@@noalloc]
external worked : unit -> int = "worked" [@@noalloc]
external preempt_at_clock : int -> unit = "preempt_at_clock"
external slow_roots : before:int -> after:int -> away:int -> unit = "slow_roots"
external slow_block : int -> Obj.t = "slow_block"
external slow_free_list : unit -> unit = "slow_free_list"
external slow_unlogged_marking : int -> int = "slow_unlogged_marking"

(* In seconds. Longer than the tests' time limit, so real time is always less than one step. *)
let step = 200
