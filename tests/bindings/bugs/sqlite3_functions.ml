(* sqlite3-ocaml 5.1.0: the stubs that define SQL functions root their arguments, but pass copies to
   a helper that allocates and then stores the copies. *)
open Sqlite3

let define db name answer =
  match Sys.argv.(1) with
  | "scalar" -> create_fun0 db name (fun () -> answer)
  | "aggregate" -> Aggregate.create_fun0 db name ~init:answer ~step:Fun.id ~final:Fun.id
  | other -> invalid_arg ("no such kind of function: " ^ other)

let () =
  let db = db_open ":memory:" in
  Repeat.count_wrong (fun () ->
      let seen = ref [||] in
      define db (String.make 1 'f') (Data.TEXT (String.make 3 'x'));
      exec_no_headers db ~cb:(( := ) seen) "SELECT f()" = Rc.OK && !seen = [| Some "xxx" |])
