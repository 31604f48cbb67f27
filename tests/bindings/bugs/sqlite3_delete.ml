(* sqlite3-ocaml 5.1.0: delete_function frees the root of a function of any arity, but tells SQLite
   to forget only the one without arguments. *)
open Sqlite3

let () =
  let db = db_open ":memory:" in
  Repeat.count_wrong (fun () ->
      create_fun1 db "f" Fun.id;
      delete_function db "f";
      exec db "SELECT f(1)" = Rc.ERROR)
