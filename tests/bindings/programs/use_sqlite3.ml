(* sqlite3-ocaml: statements, row callbacks, functions written in OCaml, backups and errors. *)
open Sqlite3
open Show

let rc label f = show label (fun () -> Rc.to_string (f ()))
let run db sql = rc sql (fun () -> exec db (fresh sql))
let row label cells = words label (fun () -> Array.to_list cells)
let data cells = Array.map Data.to_string_debug cells

let query db sql =
  rc sql (fun () ->
      let statement = prepare db (fresh sql) in
      let result = iter statement ~f:(fun cells -> row "row" (data cells)) in
      ignore (finalize statement);
      result)

let fill db =
  run db "CREATE TABLE t (n INTEGER PRIMARY KEY, x REAL, s TEXT, b BLOB)";
  let insert = prepare db (fresh "INSERT INTO t VALUES (?, :x, :s, :b)") in
  let add binds =
    List.iter (fun bind -> rc "bind" bind) binds;
    rc "step" (fun () -> step insert);
    rc "reset" (fun () -> reset insert);
    rc "clear" (fun () -> clear_bindings insert)
  in
  add [ (fun () -> bind_int32 insert 1 1l); (fun () -> bind_double insert 2 1.5);
        (fun () -> bind_text insert 3 (text 9)); (fun () -> bind_blob insert 4 (text 3000)) ];
  add [ (fun () -> bind_int64 insert 1 2L); (fun () -> bind_name insert ":s" (TEXT (text 5))) ];
  add [ (fun () -> bind_values insert [ INT 3L; FLOAT 0.25; NULL; BLOB (text 8) ]) ];
  add [ (fun () -> bind_int insert 1 3); (fun () -> bind insert 9 NULL);
        (fun () -> bind insert 2 NONE) ];
  int "parameters" (fun () -> bind_parameter_count insert);
  List.iter (fun i -> show "name" (fun () -> option (bind_parameter_name insert i))) [ 1; 2; 7 ];
  int "no parameter" (fun () -> bind_parameter_index insert (fresh ":none"));
  int "changes" (fun () -> changes db);
  show "rowid" (fun () -> Int64.to_string (last_insert_rowid db));
  rc "finalize" (fun () -> finalize insert);
  rc "finalized" (fun () -> step insert)

let columns db =
  let select = prepare db (fresh "SELECT *, n + 1 FROM t; SELECT 42; SELECT nonsense") in
  while step select = Rc.ROW do
    row "names" (row_names select);
    row "types" (Array.map option (row_decltypes select));
    row "data" (data (row_data select));
    row "blobs" (Array.map digest (row_blobs select));
    Printf.printf "%d %d %ld %Ld %g %s\n" (data_count select) (column_count select)
      (column_int32 select 0) (column_int64 select 0) (column_double select 1)
      (column_text select 2);
    show "no column" (fun () -> column_name select 9)
  done;
  unit "recompile" (fun () -> recompile select);
  let second = Option.get (prepare_tail select) in
  rc "tail" (fun () -> step second);
  unit "bad tail" (fun () -> ignore (prepare_tail second));
  unit "empty" (fun () -> ignore (prepare db (fresh " ")));
  List.iter (fun statement -> rc "finalize" (fun () -> finalize statement)) [ select; second ]

let callbacks db =
  (* No row holds a NULL: on one, version 5.1.0's exec_not_null raises (), which is no exception. *)
  [ "SELECT n, x FROM t WHERE n = 1"; "SELECT n, s FROM t WHERE n < 3"; "SELECT nonsense" ]
  |> List.iter (fun sql ->
         [ row "cells"; (fun _ -> failwith (text 4)) ]
         |> List.iter (fun cb ->
                let nullable cells = cb (Array.map option cells) in
                let headed cb cells headers = row "headers" headers; cb cells in
                rc "exec" (fun () -> exec db ~cb:(headed nullable) (fresh sql));
                rc "no_headers" (fun () -> exec_no_headers db ~cb:nullable (fresh sql));
                rc "not_null" (fun () -> exec_not_null db ~cb:(headed cb) (fresh sql));
                rc "neither" (fun () -> exec_not_null_no_headers db ~cb (fresh sql))));
  rc "null" (fun () ->
      exec db ~cb:(fun cells _ -> row "cells" (Array.map option cells)) (fresh "SELECT 1, NULL"));
  rc "errcode" (fun () -> errcode db);
  show "errmsg" (fun () -> errmsg db)

let join cells = String.concat "," (Array.to_list (Array.map Data.to_string_coerce cells))

let functions db =
  let suffix = text 3 in
  create_fun0 db (fresh "constant") (fun () -> TEXT suffix);
  create_fun1 db (fresh "same") Fun.id;
  create_fun2 db (fresh "broken") (fun _ _ -> failwith suffix);
  create_funN db (fresh "joined") (fun cells -> TEXT (digest (join cells) ^ suffix));
  query db "SELECT constant(), same(n), same(x), same(s), same(b), joined(n, x, s, b) FROM t";
  query db "SELECT broken(1, 2)";
  unit "delete" (fun () -> delete_function db (fresh "constant"));
  query db "SELECT constant()";
  unit "bad name" (fun () -> create_fun0 db (text 300) (fun () -> NULL))

let aggregates db =
  let final seen = Data.TEXT (String.concat ";" seen) and init = [ text 2 ] in
  let step seen cells = join cells :: seen in
  Aggregate.create_funN db (fresh "listed") ~init ~step ~final;
  Aggregate.create_funN db (fresh "sliding") ~init ~step ~final ~value:final
    ~inverse:(fun seen cells -> ("-" ^ join cells) :: seen);
  Aggregate.create_fun1 db (fresh "bad_step") ~init ~step:(fun _ _ -> failwith (text 2)) ~final;
  Aggregate.create_funN db (fresh "bad_final") ~init ~step ~final:(fun _ -> failwith (text 2));
  query db "SELECT listed(n, x, s) FROM t";
  query db "SELECT listed(s) FROM t GROUP BY n % 2";
  query db "SELECT sliding(n) OVER (ORDER BY n ROWS 1 PRECEDING) FROM t";
  query db "SELECT bad_step(n) FROM t";
  query db "SELECT bad_final(n) FROM t"

(* Only the failure: version 5.1.0 stores a new backup in a block that it never allocates. *)
let backup src =
  let dst = db_open ~mutex:`FULL ~cache:`PRIVATE ~vfs:(fresh "unix") (path "copy.db") in
  unit "bad backup" (fun () ->
      ignore (Backup.init ~dst ~dst_name:(fresh "main") ~src ~src_name:(fresh "none")));
  run dst "CREATE TABLE u (n)";
  bool "close" (fun () -> db_close dst);
  run dst "SELECT 1";
  Sys.remove (path "copy.db")

let abandon () =
  let db = db_open (fresh ":memory:") in
  create_fun1 db (fresh "same") Fun.id;
  rc "abandoned" (fun () -> step (prepare db (fresh "SELECT same(1)")))

let () =
  Printf.printf "%d %s\n" (sqlite_version ()) (sqlite_version_info ());
  unit "no file" (fun () -> ignore (db_open ~mode:`NO_CREATE (path "absent.db")));
  let db = db_open (fresh ":memory:") in
  busy_timeout db 10;
  int "sleep" (fun () -> sleep 0);
  bool "extensions" (fun () -> enable_load_extension db false);
  List.iter (fun part -> part db) [ fill; columns; callbacks; functions; aggregates; backup ];
  bool "close" (fun () -> db_close db);
  abandon ();
  Gc.full_major ()
