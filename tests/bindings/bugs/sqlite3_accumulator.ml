(* sqlite3-ocaml 5.1.0: an aggregate's context is allocated with the size of a pointer, so the
   accumulator, which is a registered root, lies past its end. *)
open Sqlite3

let () =
  let db = db_open ":memory:" in
  Aggregate.create_fun0 db "f" ~init:0L ~step:Int64.succ ~final:(fun n -> INT n);
  Repeat.count_wrong (fun () -> exec db "SELECT f()" = Rc.OK)
