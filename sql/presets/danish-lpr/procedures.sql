-- Operations in LPR2, as SKS codes with their leading K.
SELECT _origin, 'lpr2-' || coalesce(recnum::VARCHAR, v_recnum::VARCHAR) AS stay_id, c_opr AS code, d_odto AS date
FROM lpr_sksopr
