# Draws curve.svg from curve.dat, which has a data set for each line: its name, then rows of peak RSS
# in MB, CPU time in seconds and space_overhead. The background is opaque so that the text shows on
# a dark page.
stats "curve.dat" using 1 nooutput
set terminal svg size 720,450 font "sans-serif,13" background "white" noenhanced
set output "curve.svg"
set title "Time against memory, with each point's space_overhead"
set xlabel "Peak RSS, geometric mean (MB)"
set ylabel "CPU time, geometric mean (s)"
set yrange [0:*]
set offsets graph 0.05, graph 0.05, graph 0.1, 0
set border 3
set tics nomirror
set grid linecolor "#cccccc"
set key bottom left
colour(i) = word("#c25400 #0066aa #666666", i + 1)
side(i) = i == 1 ? -1 : 1
dash(i) = i == 2 ? 2 : 1
plot for [i = 0:STATS_blocks - 1] "curve.dat" index i using 1:2 with linespoints linewidth 2 \
       dashtype dash(i) pointtype (5 + 2 * i) linecolor rgb colour(i) title columnheader(1), \
     for [i = 0:STATS_blocks - 1] "curve.dat" index i using 1:2:3 with labels offset 0,side(i) \
       textcolor rgb colour(i) notitle
